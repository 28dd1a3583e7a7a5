"""The rows, features, axis limits and captions that `BoostingStepper` shows."""
