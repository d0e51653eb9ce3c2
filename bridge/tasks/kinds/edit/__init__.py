"""Changes a start document as an instruction says."""
