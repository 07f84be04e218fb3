"""The open project, what the user is looking at, and the autosave."""
