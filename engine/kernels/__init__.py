"""The compiled arithmetic that runs a network, and its cache."""
