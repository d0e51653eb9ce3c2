"""Where a round is drawn: in Penpot, or by bridge's own renderer."""
