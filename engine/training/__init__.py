"""Settings, the trainer and the record of a run."""
