"""The names by which an MCP call finds its episode."""

START_TASK = "start_task"

EPISODE_HEADER = "Bridge-Episode"
"""Names a stateless call's episode, for a program that keeps the id so that its model need not. Empty until a start."""

START_TIMEOUT_S = 50  # most clients give up on a call after 60
