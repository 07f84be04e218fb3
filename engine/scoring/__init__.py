"""Writing a table again with a model's answers beside its rows."""
