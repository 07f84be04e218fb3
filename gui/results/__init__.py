"""Parts of the Results and Explain panels."""
