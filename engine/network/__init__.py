"""The drawn graph: its neurons, wiring, layout and scaling."""
