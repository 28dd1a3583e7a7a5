"""The `ICEExplorer` widget."""
