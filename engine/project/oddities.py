"""How new rows are unlike the training rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Ints
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import as_categories, is_written
from neuropad.engine.cells.notation import Notations
from neuropad.engine.cells.text import span
from neuropad.engine.data.curves import FAR
from neuropad.engine.data.definitions import TREND, UNSEEN
from neuropad.engine.data.encoding import Summary, TableValues
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.image import Image
from neuropad.engine.expressions.tree import Variable

_RAW = (FeatureKind.NUMBER, FeatureKind.DATE_PART, FeatureKind.FORMULA)
MOST = 0.75  # of the number columns
FAINT = 0.1  # of the pixels' range

Oddity = tuple[Flags, str]  # some rows, and what is odd about them


def usual_range(summary: Summary) -> tuple[float, float]:
    margin = FAR * (summary.high - summary.low)
    return summary.low - margin, summary.high + margin


def oddities(
    values: TableValues, features: Sequence[Feature], written: pd.DataFrame, notations: Notations
) -> Iterator[Oddity]:
    used, image = defaultdict(list), values.encoding.image
    for feature in features:
        used[feature.column].append(feature)
    if image and (pixels := [each for each in image.features if used.pop(each.column, None)]):
        yield from (each for each in _of_pixels(values, image, pixels) if each[0].any())
    for name, own in used.items():
        if values.encoding[name].words:  # a text is expected to be new
            continue
        if values.encoding[name].column.kind is ColumnKind.CATEGORY:
            found = _of_categories(values, name)
        else:
            found = _of_numbers(values, own, written, notations)
        yield from ((rows, words) for rows, words in found if rows.any())
    if (unmeasured := _unmeasured(values, used)).any():
        yield unmeasured, "No value in most number columns"


def warnings_for(found: Iterable[Oddity], rows: Ints) -> np.ndarray:
    """For each of these rows, all that is odd about it, or ""."""
    texts = np.full(len(rows), "", dtype=object)
    for flags, words in found:
        odd = flags[rows]
        texts[odd] = np.where(texts[odd] == "", words, texts[odd] + f"; {words}")
    return texts


def _unmeasured(values: TableValues, used: Mapping[str, list[Feature]]) -> Flags:
    """Rows that are mostly filled-in averages, where each of the gaps alone would be usual."""
    numbers = [name for name in used if values.encoding[name].column.kind is ColumnKind.NUMBER]
    filled = [
        summary.feature
        for name in numbers
        for summary in values.encoding[name].summaries[:1]
        if summary.has_gaps and Feature(FeatureKind.GAP, name) not in used[name]
    ]
    gaps, most = np.zeros(len(values.table), np.int16), max(MOST * len(numbers), 2)
    if len(filled) >= most:
        for cells in values.each(filled, fill=False):
            gaps += np.isnan(cells)
    return np.asarray(gaps >= most)


def _of_pixels(values: TableValues, image: Image, pixels: list[Feature]) -> Iterator[Oddity]:
    """A picture is judged as a whole: ink where there never was any is nothing unusual."""
    low, high = np.full((2, len(values.table)), [[np.inf], [-np.inf]])
    gaps = np.zeros(len(low), bool)
    for feature in pixels:
        cells = values.column(Variable(feature.column))
        low, high = np.fmin(low, cells), np.fmax(high, cells)
        if not values.encoding.summaries[feature].has_gaps:
            gaps |= np.isnan(cells)
    reach, trained = image.brightest - image.darkest, span(image.darkest, image.brightest)
    far = (low < image.darkest - FAR * reach) | (high > image.brightest + FAR * reach)
    yield gaps, "No value for some pixels"
    yield far, f"Pixels far outside the training range ({trained})"
    yield (high - low < FAINT * reach) & ~far, f"A blank or faint picture (pixels run {trained})"


def _of_categories(values: TableValues, name: str) -> Iterator[Oddity]:
    unseen = values.column(Variable(name, ColumnKind.CATEGORY)) == UNSEEN
    if unseen.any():
        empty = np.asarray(as_categories(values.table[name], values.encoding[name].column) == "")
        yield unseen & empty, f"No value for {name}"
        yield unseen & ~empty, f"Unseen category in {name}"


def _of_numbers(
    values: TableValues, features: list[Feature], written: pd.DataFrame, notations: Notations
) -> Iterator[Oddity]:
    name, coding = features[0].column, values.encoding[features[0].column]
    # Curves, ramps and flags hide how far out a number is, so the number itself is looked at.
    own = [s for s in coding.summaries if s.feature.kind in _RAW] or list(coding.summaries[:1])
    found = values.each([summary.feature for summary in own], fill=False)
    numbers = [np.broadcast_to(each, len(values.table)) for each in found]
    least = [each.min(initial=np.inf) for each in numbers]  # NaN if there is a gap
    if np.isnan(least[0]):
        gaps = np.isnan(numbers[0])
        notation, unread = coding.column.notation, np.zeros_like(gaps)
        if name in written:
            markers = notation.missing + notations.get(name, notation).missing
            unread[gaps] = is_written(written[name][gaps], markers, notation.decimal)
            yield unread, f"Unreadable value in {name}"
        if not own[0].has_gaps:
            yield gaps & ~unread, f"No value for {name}"
    for summary, cells, lowest in zip(map(coding.without_wild, own), numbers, least, strict=True):
        feature, (low, high) = summary.feature, usual_range(summary)
        if feature.kind not in _RAW or (lowest >= low and cells.max(initial=low) <= high):
            continue
        far = (cells < low) | (cells > high)
        if feature.detail == TREND:
            yield far, f"Far outside the training dates of {name}"
        else:
            trained = span(summary.low, summary.high)
            yield far, f"Far outside the training range of {feature.label} ({trained})"
