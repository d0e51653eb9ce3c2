"""The surface `html`: the agent writes a page, and Chromium lays it out."""
