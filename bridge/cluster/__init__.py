"""Several nodes behind one URL. docs/cluster.md describes it."""
