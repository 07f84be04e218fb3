"""The theme, and widgets that know nothing of the open project."""
