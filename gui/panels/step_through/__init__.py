"""The Step through panel."""
