"""Pure functions from one project to the next."""
