"""Drivers for Jupyter servers and the browser, shared by the tests, benchmarks and screenshots."""
