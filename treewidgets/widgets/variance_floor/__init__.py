"""The `VarianceFloor` widget."""
