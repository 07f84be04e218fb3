"""The .json export, its schema, and opening it again."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from neuropad.engine.base.errors import FileError
from neuropad.engine.cells.columns import Column
from neuropad.engine.cells.notation import Notation
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.encoding import Coding, Encoding, Summary
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.treatment import Treatment
from neuropad.engine.export.description import (
    FORMAT,
    NOTATION,
    VERSION,
    Description,
    Source,
    describe,
)
from neuropad.engine.export.formats import Options
from neuropad.engine.network.graph import BIAS, Key, Network, check_size
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.network.pixels import with_cells
from neuropad.engine.network.scaling import UNSCALED, Scaling
from neuropad.engine.project.project import Project
from neuropad.engine.project.provenance import Provenance
from neuropad.engine.project.ranges import USUAL_LEVEL, checked_level
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.storage.project_file import DAMAGE
from neuropad.engine.storage.validation import MAX_ID, check_project

MAX_BYTES = 2**30


class _Header(msgspec.Struct):
    format: str
    version: int


def write(project: Project, options: Options) -> bytes:
    return msgspec.json.format(msgspec.json.encode(describe(project))) + b"\n"


def schema() -> dict[str, object]:
    """What resources/model.schema.json holds."""
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, **msgspec.json.schema(Description)}


def open_model(path: str | Path) -> Project:
    """An exported model as a project with no rows."""
    with reading(path):
        return project_of(decode(Path(path).read_bytes()), Path(path).name)


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Turns whatever is wrong with an exported file into one plain message."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise FileError(f"“{path}” is too large. The limit is {MAX_BYTES // 2**30} GB.")
        yield
    except OSError as error:
        raise FileError(f"Could not open “{path}”: {error.strerror or error}.") from error
    except FileError:
        raise
    except (*DAMAGE, csv.Error) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise FileError(
            f"“{path}” is damaged or was not exported by Neuropad ({cause}). Export it again."
        ) from error


def decode(document: bytes) -> Description:
    text = document.decode("utf-8-sig")
    header = msgspec.json.decode(text, type=_Header)
    if header.format == FORMAT and header.version > VERSION:
        raise FileError(
            f"This model was exported by a newer Neuropad (format {header.version}; this one "
            f"reads up to {VERSION}). Update Neuropad to open it."
        )
    if header.version == 1:
        return msgspec.convert(_from_version_1(msgspec.json.decode(text)), Description)
    return msgspec.json.decode(text, type=Description)


def _from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    document["inputs"] = msgspec.convert(document["inputs"], list[dict[str, Any]])
    for each in document["inputs"]:
        categories = msgspec.convert(each.get("categories", []), list[str])
        detail = categories[0] if each["kind"] == "category" else each.get("part", "")
        each["feature"] = {"kind": each["kind"], "column": each["column"], "detail": detail}
    return document


def project_of(model: Description, name: str = "") -> Project:
    ids = model.ids
    if len(ids) < len(model.inputs) + len(model.neurons):
        raise ValueError("two neurons share a name")
    if not all(0 <= each < MAX_ID for each in ids.values()):
        raise ValueError("an id is out of range")
    if any(each.column not in ("", each.feature.column) for each in model.inputs):
        raise ValueError("inputs fit no column")
    values: dict[Key, float] = {
        (ids[source], unit.id): weight
        for unit in model.neurons
        for source, weight in unit.weights.items()
    }
    check_size(len(ids), len(values))
    neurons, ties = tuple(_neurons(model)), tuple(map(Keys.of, model.ties))
    network = Network(neurons, Keys.of(values), next_id=max(ids.values()) + 1, ties=ties)
    values |= {(BIAS, unit.id): unit.bias or 0.0 for unit in model.neurons}
    weights = np.array([values[key] for key in network.parameters], dtype=np.float64)

    scales = {each.id: (each.centre, each.scale) for each in model.inputs}
    scales |= {ids[each.neuron]: (each.centre, each.scale) for each in model.outputs}
    drawn, encoding = Provenance().drawn(), Encoding(tuple(map(_coding, model.columns)))
    project = Project(
        network=with_cells(network, encoding.image),
        positions={n.id: n.position for n in model.inputs}
        | {n.id: n.position for n in model.neurons},
        data=Dataset(encoding=encoding, name=name),
        settings=Settings(
            scaling=any(scale != UNSCALED for scale in scales.values()), balance=model.balanced
        ),
        weights=weights,
        start=weights,
        cutoff=model.cutoff,
        costs=model.costs,
        level=checked_level(model.ranges.level) if model.ranges else USUAL_LEVEL,
        exported_ranges=model.ranges,
        provenance=drawn if model.state == "untrained" else drawn.given().pretrained(),
    )
    check_project(project)
    if any(project.scaling.by_neuron.get(each, UNSCALED) != scales[each] for each in scales):
        original = Scaling(scales).to_original(network, weights)
        converted = project.with_weights(dict(zip(network.parameters, original, strict=True)), True)
        return replace(converted, provenance=project.provenance)
    return project


def _neurons(model: Description) -> Iterator[Neuron]:
    def named(neuron: Neuron, name: str) -> Neuron:
        return neuron if neuron.label == name else replace(neuron, name=name)

    predicted = {
        each.neuron: Feature(FeatureKind.NUMBER, each.target)
        if each.category is None
        else Feature(FeatureKind.CATEGORY, each.target, each.category)
        for each in model.outputs
    }
    for each in model.inputs:
        yield named(Neuron(each.id, Kind.INPUT, feature=each.feature), each.name)
    for unit in model.neurons:
        feature = predicted.get(unit.name)
        kind = Kind.OUTPUT if feature else Kind.HIDDEN
        neuron = Neuron(unit.id, kind, unit.activation, feature, has_bias=unit.bias is not None)
        yield named(replace(neuron, cell=None if feature else unit.cell), unit.name)


def _coding(source: Source) -> Coding:
    column = Column(
        source.name,
        source.kind,
        source.role,
        notation=Notation(**{name: getattr(source, name) for name in NOTATION}),
        pixel=source.pixel,
        rebuilt=source.rebuilt,
    )
    summaries = (
        Summary(Feature(f.kind, source.name, f.detail), f.mean, f.spread, f.low, f.high, f.has_gaps)
        for f in source.features
    )
    return Coding(column, tuple(summaries), source.rare, source.treatment or Treatment())
