"""From a brief to an editable Penpot design. docs/crew.md describes it."""
