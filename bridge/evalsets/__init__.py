"""Builds, checks and exports frozen evaluation sets. Their file is `bridge.protocol.evalsets.Evalset`."""
