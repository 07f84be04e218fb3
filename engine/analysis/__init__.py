"""Judging and explaining a trained network."""
