"""The matplotlib figures. Nothing here imports pyplot or changes its settings."""
