"""bridge in other frameworks. Each module imports its own framework, and of bridge only the light client."""
