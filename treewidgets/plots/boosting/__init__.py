"""The matplotlib figures of `BoostingStepper`: one module per view key, and their shared panels."""
