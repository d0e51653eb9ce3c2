"""Recordings as a data set for supervised training. `bridge.export.dataset.export` is the way in."""
