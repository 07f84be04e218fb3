"""Single cells and columns: numbers, dates and categories as people write them."""
