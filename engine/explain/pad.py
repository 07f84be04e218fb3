"""What a network makes of one picture, drawn by hand or taken from the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import counted, percent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.handwriting import Handwriting
from neuropad.engine.data.image import Image
from neuropad.engine.explain.what_if import UNTRAINED, code_words, row_title, truth_words
from neuropad.engine.project.amounts import amount
from neuropad.engine.project.pixel_pushes import pixel_inputs, pixel_pushes
from neuropad.engine.project.project import Project
from neuropad.engine.training.pictures import code_layer

STYLE_ROWS = 500
MOST_CLASSES = 3

_styles: WeakKeyDictionary[Dataset, Handwriting] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class PadAnswer:
    seen: Floats  # the picture that the network gets, as ink from 0 to 1
    neuron_values: Mapping[int, float]
    weights: Floats  # that it was worked out with
    headline: str = ""
    words: str = ""
    likeliest: Sequence[tuple[str, float]] = ()  # classes, with their probabilities
    pushes: Floats | None = None  # what each pixel adds to the answer
    rebuilt: Floats | None = None  # by an autoencoder, as ink


def has_pad(project: Project) -> bool:
    image = project.data.encoding.image
    return bool(image and not set(image.features).isdisjoint(project.network.input_features))


def handwriting(data: Dataset, image: Image) -> Handwriting:
    """A model that came without its rows still knows its average picture."""
    if data not in _styles:
        rows = sampled(data.training_rows, STYLE_ROWS)
        pictures = image.pictures(data.table, rows) if len(rows) else image.ink(image.average[None])
        _styles[data] = Handwriting.of(pictures)
    return _styles[data]


def pad_answer(
    project: Project, strokes: Sequence[Floats], row: int | None = None, target: int = 0
) -> PadAnswer:
    """For the strokes or, with none, for `row` of the table. Other columns are at their average."""
    data, predictor, network = project.data, project.predictor, project.network
    image, encoding = data.encoding.image, data.encoding
    assert image
    inputs, pixels = pixel_inputs(predictor, image)
    if strokes or row is None:
        row, seen = None, handwriting(data, image).picture(strokes)
        features = np.array([[encoding.summaries[each].mean for each in network.input_features]])
        features[0, inputs] = image.values(seen)[pixels]
    else:
        seen = image.pictures(data.table, [row])[0]
        features = encoding.values(data.table.iloc[[row]], network.input_features)
    values = np.nan_to_num(predictor.neuron_values(features)[0]).tolist()
    found = PadAnswer(seen, dict(zip(network.by_id, values, strict=True)), project.weights)
    if encoding.is_autoencoder:
        found = _rebuilding(project, image, found)
    else:
        estimates = predictor.run(features)
        shown = int(predictor.decide(estimates)[0]) if predictor.classes else target
        pushes = pixel_pushes(predictor, features, np.array([shown]))[0]
        found = replace(_answering(project, found, estimates[0], shown), pushes=pushes)
        if row is not None and data.usable[row]:
            found = replace(found, words=f"{truth_words(project, row)}.")
    words = f"{UNTRAINED}." if project.is_fresh else found.words
    return replace(found, words=words if row is None else f"{row_title(project, row)}. {words}")


def _answering(project: Project, found: PadAnswer, estimates: Floats, shown: int) -> PadAnswer:
    predictor = project.predictor
    if not (classes := predictor.classes):
        name = predictor.targets[shown]
        answer = amount(predictor.encoding, name, estimates[shown])
        return replace(found, headline=f"{name}: {answer}")
    likeliest = [(classes[k], float(estimates[k])) for k in np.argsort(-estimates)[:MOST_CLASSES]]
    return replace(found, headline=f"{predictor.targets[0]}: {classes[shown]}", likeliest=likeliest)


def _rebuilding(project: Project, image: Image, found: PadAnswer) -> PadAnswer:
    network = project.network
    given = np.array([found.neuron_values[each.id] for each in network.outputs])
    rebuilt = image.rebuilt(
        network.output_features, project.scaling.unscaled(network.outputs, given)
    )
    code = network.layers[code_layer(network.layers)]
    miss = percent(float(np.abs(rebuilt - found.seen).mean()))
    return replace(
        found,
        headline=code_words(project, found.neuron_values),
        words=f"Rebuilt from {counted(len(code), 'number')}, a pixel is off by {miss} on average.",
        rebuilt=rebuilt,
    )
