"""The Surface 2D and Surface 3D panels."""
