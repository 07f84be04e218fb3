"""The baseline over time: whatever happened in the same period last season."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.timeline import are_years

DAY = 86_400.0
WEEKS_OF_A_YEAR = 364 * DAY  # which keeps the weekday
YEAR = 365.25 * DAY
LAGS = (1, 4, 7, 12, 24, 52)  # the seasons that an index may have, in its own steps


@dataclass(frozen=True)
class Season:
    name: str
    length: float  # in the units of `Dataset.times`; 0 just repeats the last time


def is_dated(data: Dataset) -> bool:
    """Whether its times are seconds."""
    return bool(data.rule.time) and data.table[data.rule.time].dtype.kind == "M"


def season_of(data: Dataset, truth: Floats) -> Season:
    """The longest that the training rows cover. `truth` has their targets."""
    times = data.times[data.training_rows]
    moments = np.unique(times)
    step = float(np.median(np.diff(moments))) if len(moments) > 1 else 1.0
    covered = np.ptp(moments) + step
    if is_dated(data):
        if covered >= WEEKS_OF_A_YEAR:
            return Season("the same period last year", WEEKS_OF_A_YEAR if step < 28 * DAY else YEAR)
        if covered >= 7 * DAY > step:
            return Season("the same day last week", 7 * DAY)
        if covered >= DAY > step:
            return Season("the same time the day before", DAY)
    elif data.rule.time and (are_years(moments) or are_years(moments // 100)):
        return Season("the same period last year", 1.0 if are_years(moments) else 100.0)
    else:
        means = pd.DataFrame(truth).groupby(times).mean().to_numpy()
        lags = [each for each in LAGS if each <= len(means) / 3]
        lag = min(lags, default=1, key=lambda k: np.square(means[k:] - means[:-k]).mean())
        if lag > 1:
            return Season(f"the value {lag} steps before", lag * step)
    return Season("the last known value", 0.0)


def last_season(data: Dataset, season: Season, truth: Floats, rows: Ints) -> Floats:
    """For each of `rows`, the truth so many seasons back that it lies among the training rows."""
    learned, times = data.training_rows, data.times
    last = times[learned].max()
    then = np.full(len(rows), last)
    if season.length:
        back = np.ceil((times[rows] - last) / season.length - 1e-3).clip(1)
        then = times[rows] - back * season.length
    series = _series(data)
    past = pd.DataFrame(truth).groupby([times[learned], series[learned]]).mean()
    past = past.rename_axis(["time", "series"]).reset_index()
    asked = pd.DataFrame({"time": then, "series": series[rows]}).sort_values("time")
    found = pd.merge_asof(asked, past, on="time", by="series", direction="nearest")
    answers = found.set_axis(asked.index).sort_index().iloc[:, 2:].to_numpy(np.float64)
    return np.where(np.isnan(answers), truth.mean(axis=0), answers)


def _series(data: Dataset) -> Ints:
    """Which rows are alike but for their time: a subject's, or the same hour of each date."""
    times = data.times
    subjects = data.groups if data.rule.group else np.zeros(len(times), np.int64)
    together = pd.Series(times).groupby([subjects, times])
    sizes = together.size()
    if (sizes == sizes.median()).mean() < 0.8:
        return subjects
    places = together.cumcount().to_numpy()
    return np.asarray(subjects * (places.max() + 1) + places)
