"""Fitting and inspecting the user's estimator, with any supported tree as plain arrays."""
