"""Flat views of many neurons' values that follow the weights smoothly.

Principal components would flip and swap as training goes on. These views are instead steered by
guides: numbers for each row that come from the table, and so stay the same. Products are written
with `einsum`, since BLAS would wake threads that take a core from training.
"""

from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats

SOFTNESS = 1e-4  # of the variance: a direction with much less fades out, where it would flip
TINY = 1e-200


@dataclass(frozen=True, eq=False)
class Projection:
    centre: Floats  # (neurons,)
    directions: Floats  # (neurons, axes)

    def __call__(self, values: Floats) -> Floats:
        return np.asarray(np.einsum("rn,an->ra", values - self.centre, self.directions.T.copy()))


def shadow(values: Floats, guides: Floats) -> Projection:
    """The view along directions at right angles that best matches the guides (Procrustes)."""
    centre = values.mean(axis=0)
    pulls = _products(values - centre, guides)
    pulls /= np.abs(pulls).max(initial=TINY)
    sizes, turns = np.linalg.eigh(_products(pulls, pulls))
    shrink = 1 / np.sqrt(sizes.clip(0) + SOFTNESS * sizes.sum() + TINY)
    return Projection(centre, pulls @ ((turns * shrink) @ turns.T))


def regression(values: Floats, guides: Floats) -> Projection:
    """The directions along which the values come nearest to the guides (ridge regression)."""
    centre = values.mean(axis=0)
    scale = np.abs(values - centre).max(initial=1e-9)
    scaled = (values - centre) / scale
    moments = _products(scaled, scaled)
    moments[np.diag_indices_from(moments)] += SOFTNESS * (np.trace(moments) + 1e-3)
    return Projection(centre, np.linalg.solve(moments, _products(scaled, guides)) / scale)


def main_spreads(values: Floats, count: int) -> Floats:
    """Each row's first principal components, standardised. Two columns are their own."""
    tamed = np.arcsinh(standard(values))  # or one wild cell would be a component
    tamed -= tamed.mean(axis=0)
    if tamed.shape[1] <= 2:
        return standard(tamed)
    found = np.random.default_rng(0).normal(size=(len(tamed), min(count, *tamed.shape)))
    for _ in range(12):
        found = np.linalg.qr(np.einsum("rn,na->ra", tamed, _products(tamed, found)))[0]
    return standard(found)


def standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12))


def _products(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ir,jr->ij", left.T.copy(), right.T.copy()))
