"""The Lessons panel."""
