"""Reward versions 1 and 3, which match elements one to one. Runs have pinned their values, so they never change."""
