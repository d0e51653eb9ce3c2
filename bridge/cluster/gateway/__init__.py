"""Passes each request to the right node. It keeps nothing that another gateway would need."""
