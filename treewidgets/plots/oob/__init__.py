"""The matplotlib figures of `OOBCurve`: one module per view key, and their shared panels."""
