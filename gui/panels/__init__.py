"""The panels around the canvas. None imports another."""
