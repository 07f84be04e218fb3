"""What can be dragged onto the canvas."""

COLUMN = "application/x-neuropad-column"  # a column's name, in UTF-8
