"""Comparison of code that a student wrote with the reference implementation."""
