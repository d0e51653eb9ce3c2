"""Native bytes to and from `Design`. Nothing here knows a running app."""
