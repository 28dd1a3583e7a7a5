"""Validation of `X`, `y`, `sample_weight` and `groups`, and the containers that hold them."""
