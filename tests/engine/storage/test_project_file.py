import io
import json
import random
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.base.atomic import atomic
from neuropad.engine.base.errors import FileError
from neuropad.engine.project.builtin import example
from neuropad.engine.project.project import Project
from neuropad.engine.storage import project_file
from neuropad.engine.storage.project_file import load, save
from support.projects import after, assert_same, project_on

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "iris.neuropad"
    save(after(example("iris"), 3), path)
    return path


def rewrite(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["project.json"])
    change(document, members)
    members["project.json"] = json.dumps(document)
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam", "lbfgs"])
def test_a_project_comes_back_whole_and_trains_on_as_if_never_closed(tmp_path, optimizer):
    table = example("penguins").data.table.rename(columns={"sex": 'it\'s "x"\n=1+1 名'})
    table["day"] = pd.date_range("2020-01-01", periods=len(table))
    begun = project_on(table, "species", optimizer=optimizer)
    save(paused := after(begun, 4), tmp_path / "p.neuropad")
    opened = load(tmp_path / "p.neuropad")
    assert_same(opened, paused)
    np.testing.assert_array_equal(after(opened, 4).weights, after(begun, 8).weights)


def test_a_large_network_is_plain_json_and_comes_back_however_that_is_spaced(tmp_path):
    project, path = example("rings").built((120, 120)), tmp_path / "p.neuropad"
    project = project.with_network(project.network.freeze(project.network.parameters[::2]))
    save(project, path)
    assert_same(load(path), project)
    found = {}
    rewrite(path, lambda document, _: found.update(document["network"]))
    assert list(map(tuple, found["connections"])) == list(project.network.connections)
    assert_same(load(path), project)


def test_an_empty_project_can_be_saved(tmp_path):
    save(Project(), tmp_path / "p.neuropad")
    assert_same(load(tmp_path / "p.neuropad"), Project())


@pytest.mark.parametrize("version", range(1, project_file.VERSION + 1))
def test_every_format_version_still_opens(version):
    model = neuropad.load(FIXTURES / f"version-{version}.neuropad")
    expected = np.loadtxt(FIXTURES / f"version-{version}.txt")
    np.testing.assert_allclose(model.probabilities(model.project.data.table[:10]), expected)
    assert model.project.run.epoch == 20
    assert after(model.project, 1).run.epoch == 21


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d, m: d.update(version=99), "newer Neuropad"),
        (lambda d, m: d.update(format="other"), "not a Neuropad project"),
        (lambda d, m: d["network"]["connections"].append([1, 999]), "no neuron"),
        (lambda d, m: d["network"]["connections"].extend([[5, 6], [6, 5]]), "loop"),
        (lambda d, m: d["network"]["connections"].append([1, 5]), "twice"),
        (lambda d, m: d["network"]["connections"].append([0, 2**32 + 5]), "damaged"),
        (lambda d, m: d["network"]["frozen"].append([1, 9]), "does not exist"),
        (lambda d, m: d["network"]["connections"].pop(), "do not fit"),
        (lambda d, m: d["settings"].update(batch=-1), "batch"),
        (lambda d, m: d["table"].pop(), "column is missing"),
        (lambda d, m: d.update(weights="/etc/hostname"), "damaged"),
        (lambda d, m: m.update({d["weights"]: npy(np.full(35, np.nan))}), "do not fit"),
        (lambda d, m: m.update({d["weights"]: npy(np.array([print]))}), "pickle"),
    ],
)
def test_a_bad_file_names_its_fault(saved, change, cause):
    rewrite(saved, change)
    with pytest.raises(FileError, match=cause):
        load(saved)


def test_an_oversized_file_is_refused_before_it_is_unpacked(saved, monkeypatch):
    monkeypatch.setattr(project_file, "MAX_BYTES", 1000)
    with pytest.raises(FileError, match="too large"):
        load(saved)


def test_random_damage_gives_a_message_or_a_project_that_works(saved):
    chance, whole = random.Random(0), saved.read_bytes()
    oddities = [None, -1, 0, 1e308, 2**70, "", "x", [], {}, True, [[1]], "softmax", "output"]

    def spoil_a_value(document, members):
        holder = document
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], dict | list)) or chance.random() < 0.1:
                break
            holder = holder[key]
        holder[key] = chance.choice(oddities)

    def spoil_an_array(document, members):
        odd = [np.zeros(()), np.zeros((2, 2)), np.array(["a"]), np.arange(150), np.ones(35, "f4")]
        members[chance.choice(list(members))] = npy(chance.choice(odd))

    refused = 0
    for attempt in range(400):
        damaged = bytearray(whole)
        if attempt % 4 == 0:
            damaged[chance.randrange(len(whole))] ^= 0xFF
        saved.write_bytes(damaged)
        if attempt % 4:
            rewrite(saved, spoil_an_array if attempt % 4 == 1 else spoil_a_value)
        try:
            assert np.isfinite(after(load(saved), 1).weights).all()
        except neuropad.NeuropadError:
            refused += 1
    assert refused > 200


def test_a_failed_write_leaves_the_old_file_and_no_litter(saved):
    before = saved.read_bytes()
    with pytest.raises(FileError, match="No space"), atomic(saved) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
def test_saving_keeps_a_private_file_private(saved):
    saved.chmod(0o600)
    save(Project(), saved)
    assert saved.stat().st_mode & 0o777 == 0o600
