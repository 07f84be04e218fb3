"""Whichever value of a file is spoilt, it is refused in words or else it works.

NEUROPAD_DAMAGE=2000 runs it for long.
"""

import json
import os
import random
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest

import neuropad
from neuropad.engine.editing import tying
from neuropad.engine.project.handin import Handin
from support.pixels import digits, on_digits
from support.shops import shops

TRIES = int(os.environ.get("NEUROPAD_DAMAGE", "20"))
ODDITIES = [None, -1, 0, 1e308, 2**70, "", "x", [], {}, True, [[1]], [1.0], "arrays/0.npy"]
pytestmark = pytest.mark.filterwarnings("ignore")


def full_model(target):
    """Refitted, with treatments, ties, an attempt, homework, and ranges or costs."""
    if target == "digit":  # or else filters and dropout
        return neuropad.Model(on_digits(filters=((1, 4, 4),), hidden=(2,), dropout=0.2))
    model = neuropad.train(shops(target), target=target, hidden=[2], time="day", epochs=3)
    project = model.project.tested
    project = tying.tied(project, (), project.network.connections[:2])
    model = neuropad.train(neuropad.Model(project), epochs=2)
    model = model.with_costs(5, 1) if target == "sold out" else model
    project = model.with_attempt("first").project
    assert project.is_refitted
    handin = Handin("Lesson", "student", 1, 1, {0: "2"}, (project.tested,))
    return neuropad.Model(replace(project, handin=handin))


def places(holder, path=()):
    """Each kind of place once, so that long lists do not crowd out the rest."""
    keys = list(holder) if isinstance(holder, dict) else {0, len(holder) - 1} if holder else ()
    for key in keys:
        yield (*path, key)
        if isinstance(holder[key], dict | list):
            yield from places(holder[key], (*path, key))


def spoilt(text, chance):
    document = holder = json.loads(text)
    *way, key = place = chance.choice(list(places(document)))
    for step in way:
        holder = holder[step]
    alike = [each for each in ODDITIES if isinstance(each, type(holder[key]))]
    holder[key] = chance.choice(ODDITIES + 4 * alike)  # those get past the check of types
    return json.dumps(document), f"{place} = {holder[key]!r}"


def use(path, table):
    model = neuropad.load(path)
    model.answers(table)
    model.export(path.with_name("again.json"))
    if path.suffix == ".neuropad":
        model.scores()
        for name in model.attempts.index:
            model.attempt(name).answers(table)
        assert np.isfinite(neuropad.train(model, epochs=1).project.weights).all()


@pytest.mark.parametrize("suffix", [".neuropad", ".json"])
@pytest.mark.parametrize("target", ["sales", "sold out", "digit"])
def test_a_spoilt_value_gives_a_message_or_a_model_that_works(target, suffix, tmp_path):
    model, path, chance = full_model(target), tmp_path / f"model{suffix}", random.Random(0)
    table, members = (digits() if target == "digit" else shops(target)).head(9), {}
    if suffix == ".json":
        model.export(path)
        text = path.read_text("utf-8")
    else:
        model.save(path)
        with ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        text = members["project.json"]
    use(path, table)

    refused, crashes = 0, {}
    for _ in range(TRIES):
        damaged, what = spoilt(text, chance)
        if members:
            with ZipFile(path, "w") as archive:
                for name, content in (members | {"project.json": damaged}).items():
                    archive.writestr(name, content)
        else:
            path.write_text(damaged, "utf-8")
        try:
            use(path, table)
        except neuropad.NeuropadError:
            refused += 1
        except Exception as error:
            crashes[what] = repr(error)
    assert not crashes, "\n".join(f"{what}: {error}" for what, error in crashes.items())
    assert 0 < refused < TRIES
