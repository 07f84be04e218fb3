"""The trainer, the choice of its settings and the record of a run."""
