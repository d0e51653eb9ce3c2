"""Finds the task's pictures in a layer that they were merged into, and takes the layer apart again."""
