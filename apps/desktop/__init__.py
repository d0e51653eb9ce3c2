"""The program inside each desktop sandbox. It runs on the system's Python and imports nothing from `bridge`."""
