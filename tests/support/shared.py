"""The real tables that lie beside the checkout, where there are any."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[3] / "shared" / "data"


def shared_table(name):
    path = FOLDER / name
    if not path.exists():
        pytest.skip(f"the real table {name} is not in ../shared/data")
    return path
