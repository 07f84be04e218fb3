"""The application and its window, which put the parts together."""
