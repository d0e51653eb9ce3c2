"""The built-in editor: a page in headless Chromium that edits a `Canvas`. docs/editor.md describes it."""
