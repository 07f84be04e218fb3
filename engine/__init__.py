"""Everything that needs no window: networks, tables, training, analysis and files."""
