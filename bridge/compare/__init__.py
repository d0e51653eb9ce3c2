"""Says whether one rollout scored higher than another, and where."""
