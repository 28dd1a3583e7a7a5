"""The matplotlib figures of `PartitionViewer`, in one module for each view key."""
