"""Putting exported weights back into a drawn network."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path

import chardet
import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import FileError
from neuropad.engine.cells.numbers import read_numbers
from neuropad.engine.cells.text import cell_text, quoted
from neuropad.engine.export import json_file
from neuropad.engine.export.csv_files import AS_TRAINED, ORIGINAL
from neuropad.engine.export.description import Description, neuron_names
from neuropad.engine.importing import ARRAY_SUFFIXES
from neuropad.engine.importing.arrays import read_arrays
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Key, Network
from neuropad.engine.network.naming import connection_name
from neuropad.engine.project.project import Project
from neuropad.engine.scoring.spreadsheets import as_text


@dataclass(frozen=True, eq=False)
class _Weights:
    ends: list[tuple[str, str]]  # by name; a bias comes from ""
    trained: Floats | None
    original: Floats | None
    activations: dict[str, Activation] | None = None  # a CSV file has none


def with_weights_from(project: Project, path: str | Path) -> Project:
    """With the weights of an export, whose wiring must be the network's."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".json", ".csv", *ARRAY_SUFFIXES):
        raise FileError(
            f"Weights are loaded from .json, .csv, .npz or .safetensors, and “{path}” is none."
        )
    with json_file.reading(path):
        if suffix == ".csv":
            found = _from_table(path)
        elif suffix in ARRAY_SUFFIXES:
            found = _from_model(read_arrays(path))
        else:
            found = _from_model(json_file.decode(Path(path).read_bytes()))
    keys = _keys(project.network, found)
    if found.original is not None:  # which mean the same under any scaling
        _require_ties(project.network, keys, found.original)
    values, original = _chosen(project, keys, found)
    _require_ties(project.network, keys, values)
    loaded = project.with_weights(dict(zip(keys, values.tolist(), strict=True)), original)
    return loaded.as_pretrained()


def _from_model(model: Description) -> _Weights:
    project = json_file.project_of(model)
    names = {BIAS: ""} | {each: _plain(name) for name, each in model.ids.items()}
    ends = [(names[source], names[target]) for source, target in project.network.parameters]
    activations = {_plain(unit.name): unit.activation for unit in model.neurons}
    return _Weights(ends, project.weights, project.original_weights, activations)


def _from_table(path: str | Path) -> _Weights:
    """Not by the table reader, which would take "a = Yes" and "a = yes" for one name."""
    data = Path(path).read_bytes()
    usual = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
    encoding = chardet.detect(data, include_encodings=usual, max_bytes=len(data) + 1)["encoding"]
    text = StringIO(data.decode(encoding or "utf-8"), newline="")
    table = pd.read_csv(text, sep=None, engine="python", dtype=str, na_filter=False)
    kinds = ("from", "to")
    if not ({*kinds} <= set(table) and {AS_TRAINED, ORIGINAL} & set(table)):
        raise FileError(
            f"“{path}” is not a table of weights. That has the columns from, to, and "
            f"{AS_TRAINED} or {ORIGINAL}."
        )

    def numbers(name: str) -> Floats | None:
        found = read_numbers(table[name].str.replace(",", ".").tolist()) if name in table else None
        if found is not None and np.isnan(found).any():
            raise FileError(
                f"Row {np.isnan(found).argmax() + 2} of “{path}” has no {name}. Add it."
            )
        return found

    sources, targets = (map(_plain, table[name]) for name in kinds)
    return _Weights([*zip(sources, targets, strict=True)], numbers(AS_TRAINED), numbers(ORIGINAL))


def _plain(name: object) -> str:
    """A name as it is after a trip through a spreadsheet."""
    return " ".join(as_text(cell_text(name)).removeprefix("'").split())


def _keys(network: Network, found: _Weights) -> list[Key]:
    names = {each: _plain(name) for each, name in neuron_names(network).items()}
    ids = {name: each for each, name in names.items()} | {"": BIAS}
    ids |= _hidden_by_order(network, found.ends, ids)
    if unknown := dict.fromkeys(n for pair in found.ends for n in pair if n not in ids):
        _refuse(f"it has no neuron {quoted(unknown)}")
    keys = [(ids[source], ids[target]) for source, target in found.ends]
    needed = {key for key in network.parameters if network.live.issuperset({*key} - {BIAS})}

    def named(some: Iterable[Key]) -> str:
        return quoted(f"{names.get(source, 'bias')} → {names[target]}" for source, target in some)

    if len(set(keys)) < len(keys) or any(target == BIAS for _, target in keys):
        raise FileError("The file names a weight twice, or one with no “to”. Remove that row.")
    if extra := [key for key in keys if key not in network.index]:
        _refuse(f"it has no {named(extra)}")
    if absent := sorted(needed.difference(keys)):
        _refuse(f"the file has no weight for {named(absent)}")
    for name, activation in (found.activations or {}).items():
        if (neuron := network[ids[name]]).activation is not activation:
            _refuse(f"“{neuron.label}” is {neuron.activation.label}, not {activation.label}")
    return keys


def _hidden_by_order(
    network: Network, ends: Sequence[tuple[str, str]], ids: dict[str, int]
) -> dict[str, int]:
    """A network that was drawn again numbers its hidden neurons differently."""
    fed = {target for _, target in ends}
    theirs = list(dict.fromkeys(source for source, _ in ends if source in fed))
    ours = [neuron.id for neuron in network.hidden if neuron.id in network.live]
    if len(theirs) != len(ours) or {ids.get(name) for name in theirs} == set(ours):
        return {}
    theirs.sort(key=lambda name: (len(name), name))  # h9 before h10
    return dict(zip(theirs, sorted(ours), strict=True))


def _require_ties(network: Network, keys: list[Key], values: Floats) -> None:
    leaders = network.leaders[network.parameters.places(keys)]
    _, firsts, which = np.unique(leaders, return_index=True, return_inverse=True)
    for place in np.flatnonzero(~np.isclose(values, values[firsts[which]], 1e-6, 1e-9))[:1]:
        pair = (connection_name(network, keys[each]) for each in (firsts[which[place]], place))
        raise FileError(
            "These weights do not fit the network: “{}” and “{}” are tied, but the file gives "
            "them different weights. Untie them, or make them equal.".format(*pair)
        )


def _refuse(cause: str) -> None:
    raise FileError(
        f"These weights do not fit the network: {cause}. Wire the network as it was, or open an "
        "exported JSON file with File > Open, which brings its own network."
    )


def _chosen(project: Project, keys: list[Key], found: _Weights) -> tuple[Floats, bool]:
    """The values to set, and whether they are in the table's own units."""
    trained, original = found.trained, found.original
    if trained is None or original is None:
        values = original if trained is None else trained
        assert values is not None
        return values, trained is None
    places = [project.network.index[key] for key in keys]
    weights = project.weights.copy()
    weights[places] = trained
    if _alike(replace(project, weights=weights).original_weights[places], original):
        return trained, False
    # Only the table's own units mean the same under another scaling. A CSV file may instead
    # have been edited, and then the column that still matches the network was not.
    if found.activations is not None or _alike(project.weights[places], trained):
        return original, True
    if _alike(project.original_weights[places], original):
        return trained, False
    raise FileError(
        f"The columns “{AS_TRAINED}” and “{ORIGINAL}” disagree. If you edited one, delete the "
        f"other. If the network was trained on other rows, delete “{AS_TRAINED}”."
    )


def _alike(first: Floats, second: Floats) -> bool:
    return bool(np.allclose(first, second, rtol=1e-7, atol=1e-9))  # spreadsheets round
