"""The training settings, and the plain words for them."""
