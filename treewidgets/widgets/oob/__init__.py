"""The `OOBCurve` widget."""
