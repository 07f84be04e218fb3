"""Diagrams and charts that need no display."""
