"""The `BoostingStepper` widget."""
