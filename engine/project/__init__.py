"""The project, its predictions, and training it."""
