"""Writing a model in formats that other programs read."""
