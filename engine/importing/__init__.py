"""Models and weights that come from exports and from other libraries."""
