"""Guided lessons: their file format and their checks."""
