"""The `PartitionViewer` widget."""
