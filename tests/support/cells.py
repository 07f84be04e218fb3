"""Reading small tables that are written out in a test."""

import pandas as pd

from neuropad.engine.reading import ReadOptions, read_text


def table(text, **options):
    return read_text(text, ReadOptions(**options)).table


def column(*cells, name="v", **options):
    """One column's values, None for a gap, and the notes that doubt it."""
    text = f"{name}\tother\n" + "".join(f"{cell}\tx\n" for cell in cells)
    reading = read_text(text, ReadOptions(**options))
    values = [None if pd.isna(cell) else cell for cell in reading.table[name]]
    return values, doubts(reading)


def notes(text):
    return " ".join(map(str, read_text(text).notes))


def doubts(reading):
    return " ".join(str(note) for note in reading.notes if note.doubt)
