"""Reading tables as people saved them."""
