"""The Results and Explain panels."""
