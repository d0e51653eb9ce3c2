"""Nodes on a Ray cluster. Only the launcher and the actors import Ray."""
