"""The ranges around the numbers that a surface shows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.project.ranges import Bounds, Ranges
from neuropad.engine.surfaces.surface import AnySurface, finite


def with_ranges(surface: AnySurface, ranges: Ranges | None) -> AnySurface:
    """For its rows, and over a slice. A place on the map is no row, and so has no range."""
    if not ranges or surface.answers is None:
        return surface
    predictor, space = replace(surface.predictor, ranges=ranges), surface.space
    place = predictor.targets.index(surface.target_name)

    def around(numbers: Floats, table: pd.DataFrame) -> Bounds | None:
        # A target's range reads no other target, so its numbers can stand in for theirs.
        estimates = np.tile(numbers.reshape(-1, 1), len(predictor.targets))
        with np.errstate(over="ignore", invalid="ignore"):
            ends = predictor.bounds(predictor.read(table), estimates) if len(table) else None
        return ends and Bounds(
            ranges.name, *(finite(end[:, place]).reshape(numbers.shape) for end in ends)
        )

    rows = around(surface.answers, space.table.iloc[space.among(surface.points.rows)])
    cut, painted = surface.slice, surface.painted
    over_grid = around(painted.values, cut.table(surface.grid.places)) if cut and painted else None
    return replace(surface, row_bounds=rows, grid_bounds=over_grid)
