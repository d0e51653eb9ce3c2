"""Rebuilding a screenshot as editable layers."""
