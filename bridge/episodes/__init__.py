"""Episodes: reset, act, submit. `bridge.episodes.service.Episodes` is the way in."""
