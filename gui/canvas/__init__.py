"""The editor on which networks are drawn."""
