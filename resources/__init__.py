"""Data that ships with Neuropad: examples, lessons, templates, icons and the stylesheet."""

from pathlib import Path

FOLDER = Path(__file__).parent
