"""Reward version 4, which judges what a design looks like. docs/reward.md explains it."""
