"""What the tabs of `PartitionViewer` show, independent of the renderer."""
