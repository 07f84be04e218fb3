"""Parts of the Lessons and Step through panels."""
