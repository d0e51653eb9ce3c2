"""HTTP, WebSocket, MCP, OpenEnv and the console: thin adapters over `bridge.episodes`."""
