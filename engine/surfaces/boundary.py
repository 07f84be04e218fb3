"""Where the winner changes on a grid: points on a line, lines on a plane, surfaces in space."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints

# The cells around one edge of the grid, in turn, by their offsets along the other axes.
AROUND: dict[int, list[list[int]]] = {1: [[]], 2: [[0], [1]], 3: [[0, 0], [1, 0], [1, 1], [0, 1]]}
BEYOND = 4  # steps by which a thin wedge may reach past the last node that lies in it


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats  # (vertices, axes)
    faces: Ints  # (faces, 1, 2 or 4): points, segments or quadrilaterals
    sides: Ints  # (faces, 2): the winners that each face parts

    @property
    def corners(self) -> Floats:
        return self.vertices[self.faces]


def boundary(scores: Floats) -> Mesh:
    """For scores of shape (*grid, rivals), with vertices counted in steps of the grid.

    This is the method of surface nets: a cell's vertex is the mean of the crossings on its
    edges, and each crossing joins the cells around it. Any number of rivals can meet in a cell.
    """
    axes = scores.ndim - 1
    cells = tuple(size + 1 for size in scores.shape[:-1])  # a rim of cells carries it to the edge
    places, faces, sides = [], [], []
    for axis, (step, nodes, shares, rivals) in enumerate(crossings(scores)):
        places.append(nodes + np.outer(shares, step))
        around = np.insert(np.array(AROUND[axes], np.int64), axis, 1, axis=1)
        faces.append(np.ravel_multi_index(tuple((nodes[:, None] + around).T), cells).T)
        sides.append(rivals)
    members = np.concatenate(faces)
    numbered = np.unique(members, return_inverse=True)[1].reshape(members.shape)
    mesh = Mesh(_vertex_means(numbered, np.concatenate(places)), numbered, np.concatenate(sides))
    has_seams = axes == 3 and scores.shape[-1] > 2 and len(mesh.faces)
    return _pair_by_pair(mesh, scores) if has_seams else mesh


def crossings(scores: Floats) -> Iterator[tuple[Ints, Ints, Floats, Ints]]:
    """For each axis: its step, the nodes after which the winner changes, how far along the step
    it does so, and the two winners."""
    winners = scores.argmax(axis=-1)
    for axis, step in enumerate(np.eye(winners.ndim, dtype=np.int64)):
        nodes = np.argwhere(np.diff(winners, axis=axis))
        here, there = tuple(nodes.T), tuple((nodes + step).T)
        first, second = winners[here], winners[there]
        lead = scores[(*here, first)] - scores[(*here, second)]
        lag = scores[(*there, second)] - scores[(*there, first)]
        yield step, nodes, lead / (lead + lag), np.column_stack([first, second])


def _pair_by_pair(rough: Mesh, scores: Floats) -> Mesh:
    """Where three rivals meet, one net zigzags. So each pair gets a sheet of its own."""
    vertices, faces, sides, count = [], [], [], 0
    pairs = np.sort(rough.sides, axis=1)
    for pair in np.unique(pairs, axis=0):
        near = rough.vertices[rough.faces[(pairs == pair).all(axis=1)].ravel()].astype(np.int64)
        start, end = np.maximum(near.min(axis=0) - BEYOND, 0), near.max(axis=0) + BEYOND + 2
        sheet = _sheet(scores[tuple(map(slice, start, end))], pair)
        vertices.append(sheet.vertices + start)
        faces.append(sheet.faces + count)
        sides.append(sheet.sides)
        count += len(sheet.vertices)
    return Mesh(np.concatenate(vertices), np.concatenate(faces), np.concatenate(sides))


def _sheet(scores: Floats, pair: Ints) -> Mesh:
    """Where two rivals tie, trimmed along the line past which a third beats them."""
    whole = zero_level(scores[..., pair[0]] - scores[..., pair[1]])
    found = _interpolated(scores, whole.vertices)
    beaten = np.delete(found, pair, axis=1).max(axis=1) - found[:, pair].mean(axis=1)
    faces = whole.faces[(beaten[whole.faces] <= 0).any(axis=1)]
    # Each corner past the line moves to the mean of where its face's edges and diagonals cross it.
    outer, inner = np.repeat(faces, 4, axis=1).ravel(), np.tile(faces, 4).ravel()
    crossing = (beaten[outer] > 0) & (beaten[inner] <= 0)
    outer, inner = outer[crossing], inner[crossing]
    vertices, share = whole.vertices.copy(), beaten[outer] / (beaten[outer] - beaten[inner])
    cuts = vertices[outer] + share[:, None] * (vertices[inner] - vertices[outer])
    moved, owners = np.unique(outer, return_inverse=True)
    vertices[moved] = _vertex_means(owners[:, None], cuts)
    used, numbered = np.unique(faces, return_inverse=True)
    return Mesh(vertices[used], numbered.reshape(faces.shape), np.tile(pair, (len(faces), 1)))


def _interpolated(scores: Floats, steps: Floats) -> Floats:
    lowest = np.minimum(steps.astype(np.int64), np.array(scores.shape[:-1]) - 2)
    offsets, within = np.indices((2, 2, 2)).reshape(3, -1).T, (steps - lowest)[:, None]
    shares = np.where(offsets, within, 1 - within).prod(axis=2)
    corners = scores[tuple(np.moveaxis(lowest[:, None] + offsets, -1, 0))]
    return np.asarray(np.einsum("vc,vcr->vr", shares, corners))


def zero_level(values: Floats) -> Mesh:
    return boundary(np.stack([np.zeros_like(values), values], axis=-1))


def _vertex_means(faces: Ints, values: Floats) -> Floats:
    """From numbers per face, shape (faces, columns), to their mean around each vertex."""
    corners = faces.ravel()
    totals = [np.bincount(corners, np.repeat(each, faces.shape[1])) for each in values.T]
    return np.column_stack(totals) / np.bincount(corners)[:, None]
