"""Finding a good network by cross-validation."""
