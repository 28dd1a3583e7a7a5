"""Benchmarks of time and memory, each beside the baseline that a user would otherwise choose."""
