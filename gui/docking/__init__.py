"""Panels, their tab groups and how those are arranged."""
