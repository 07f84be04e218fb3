import pandas as pd

from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.notation import Notation
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.project.project import Project


def test_numbers_that_are_held_as_text_become_a_number_target():
    table = pd.DataFrame({"price": ["$1.50", "$20", "$3", "$44"], "y": [1.5, 2, 3, 4]})
    columns = [
        Column("price", ColumnKind.NUMBER, notation=Notation(unit="$")),
        Column("y", ColumnKind.NUMBER, Role.TARGET),
    ]
    price, _ = with_role(Project().with_table(table, columns, "t"), "price", Role.TARGET)
    assert (price.kind, price.role) == (ColumnKind.NUMBER, Role.TARGET)
