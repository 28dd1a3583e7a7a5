"""The `PruningPath` widget."""
