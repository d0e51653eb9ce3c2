"""Runs a model over tasks and apps. `bridge.rollout.runner.roll_out` is the way in."""
