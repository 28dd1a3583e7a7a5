"""The matplotlib figures of `PruningPath`, in one module for each view key."""
