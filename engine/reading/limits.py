"""How large a table may be."""

from neuropad.engine.base.errors import TableError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_BYTES = 1_000_000_000  # unpacked
MAX_SHEET_CELLS = 100_000_000  # in the rectangle around a sheet's cells, which is held whole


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


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise TableError(
            f"Its cells spread over {rows:,} rows and {columns:,} columns, and Neuropad reads at "
            f"most {MAX_SHEET_CELLS:,} cells. Delete any stray cells far from the table."
        )
