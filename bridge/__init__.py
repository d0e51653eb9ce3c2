"""Puts computer-use agents in real design apps and scores what the app holds."""

__version__ = "0.1.0"
