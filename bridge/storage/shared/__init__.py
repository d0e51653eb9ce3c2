"""What nodes keep in one place, so that it outlives each of them. docs/cluster.md describes the layout."""
