"""Parts of the Surface 2D and Surface 3D panels."""
