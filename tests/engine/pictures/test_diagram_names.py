import numpy as np
import pandas as pd

from neuropad.engine.pictures.diagram import diagram
from neuropad.engine.pictures.render import markup
from support.projects import project_on


def test_long_names_keep_the_word_that_tells_them_apart():
    sides = ["north", "east", "west"]
    names = [f"Temperature measured daily on the {side} wall of the building" for side in sides]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)), columns=[*names, "y"])
    drawing = markup(diagram(project_on(table, "y", (2,))))
    assert all(f"…{side}…" in drawing for side in sides)
