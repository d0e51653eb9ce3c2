"""What `scripts/bench` runs. docs/performance.md gives each method."""
