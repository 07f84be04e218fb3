"""Building and trying the Windows installer and the Linux archive."""
