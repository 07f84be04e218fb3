"""The drawn graph and the arithmetic that runs on it."""
