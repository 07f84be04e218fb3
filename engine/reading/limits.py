"""How large a table may be."""

from neuropad.engine.base.errors import TableError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_BYTES = 1_000_000_000  # unpacked
# The rectangle around a sheet's cells is held whole, however empty it is.
MAX_SHEET_CELLS = 100_000_000
MAX_EMPTY_CELLS = 1_000_000


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise TableError(
            f"It has more than {MAX_ROWS:,} rows, which is the most that Neuropad reads. "
            "Save a sample of its rows and open that."
        )


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise TableError(
            f"It has {count:,} columns, and Neuropad reads at most {MAX_COLUMNS:,}. "
            "Save the columns that you need and open that."
        )


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise TableError(
            f"It holds more than {MAX_BYTES / 1e9:g} GB, which is the most that Neuropad reads. "
            "Save a sample of its rows and open that."
        )


def most_cells(size: int) -> int:
    """How far a sheet of `size` bytes may spread. A filled cell takes several of them."""
    return min(MAX_SHEET_CELLS, MAX_EMPTY_CELLS + size)


def check_cells(rows: int, columns: int, size: int) -> None:
    if rows * columns > most_cells(size):
        raise TableError(
            f"A sheet’s cells spread as far as row {rows:,} and column {columns:,}, which is more "
            "than Neuropad reads. Delete any stray cells far from the table: Ctrl+End goes there."
        )
