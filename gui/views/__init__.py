"""Drawing parts that the plot panels share."""
