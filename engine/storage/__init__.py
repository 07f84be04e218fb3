"""Project files, written so that work is never lost."""
