"""Where the winner changes on a grid: points on a line, lines on a plane, surfaces in space."""

from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints

# The cells around one edge of the grid, in turn, by their offsets along the other axes.
AROUND: dict[int, list[list[int]]] = {1: [[]], 2: [[0], [1]], 3: [[0, 0], [1, 0], [1, 1], [0, 1]]}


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
    winners = scores.argmax(axis=-1)
    axes = winners.ndim
    cells = tuple(size + 1 for size in winners.shape)  # a rim of cells carries it to the edge
    crossings, faces, sides = [], [], []
    for axis, step in enumerate(np.eye(axes, dtype=np.int64)):
        nodes = np.argwhere(np.diff(winners, axis=axis))
        here, there = tuple(nodes.T), tuple((nodes + step).T)
        first, second = winners[here], winners[there]
        lead = scores[(*here, first)] - scores[(*here, second)]
        lag = scores[(*there, second)] - scores[(*there, first)]
        crossings.append(nodes + np.outer(lead / (lead + lag), step))
        around = np.insert(np.array(AROUND[axes], np.int64), axis, 1, axis=1)
        faces.append(np.ravel_multi_index(tuple((nodes[:, None] + around).T), cells).T)
        sides.append(np.column_stack([first, second]))
    members = np.concatenate(faces)
    numbered = np.unique(members, return_inverse=True)[1].reshape(members.shape)
    return Mesh(vertex_means(numbered, np.concatenate(crossings)), numbered, np.concatenate(sides))


def zero_level(values: Floats) -> Mesh:
    return boundary(np.stack([np.zeros_like(values), values], axis=-1))


def vertex_means(faces: Ints, values: Floats) -> Floats:
    """From numbers per face, shape (faces, columns), to their mean around each vertex."""
    corners = faces.ravel()
    totals = [np.bincount(corners, np.repeat(each, faces.shape[1])) for each in values.T]
    return np.column_stack(totals) / np.bincount(corners)[:, None]
