"""Where the winner changes on a grid: points on a line, lines on a plane, surfaces in space."""

from collections.abc import Iterator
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
    return _with_straight_seams(mesh, scores) if scores.shape[-1] > 2 and axes > 1 else mesh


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


def _with_straight_seams(mesh: Mesh, scores: Floats) -> Mesh:
    """Where three or more rivals meet, a mean of crossings zigzags. One step of Newton's method
    takes such a vertex to where they tie."""
    meets = np.zeros((len(mesh.vertices), scores.shape[-1]), bool)
    meets[mesh.faces[:, :, None], mesh.sides[:, None, :]] = True
    seam = np.flatnonzero(meets.sum(axis=1) > 2)
    at, meets, last = mesh.vertices[seam], meets[seam], np.array(scores.shape[:-1]) - 1
    lowest = np.minimum(at.astype(np.int64), last - 1)
    offsets = np.indices((2,) * len(last)).reshape(len(last), -1).T
    corners = scores[tuple(np.moveaxis(lowest[:, None] + offsets, -1, 0))]
    corners = (
        corners - (corners * meets[:, None]).sum(2, keepdims=True) / meets.sum(1)[:, None, None]
    )
    corners *= meets[:, None]
    slopes = np.einsum("vcr,ca->vra", corners, 2 * offsets - 1) * 2 / len(offsets)
    gaps = corners.mean(axis=1) + np.einsum("vra,va->vr", slopes, at - lowest - 0.5)
    slopes *= ((at > 1e-9) & (at < last - 1e-9))[:, None]  # one on the rim stays on it
    normal = np.einsum("vra,vrb->vab", slopes, slopes)
    normal += (1e-4 * np.einsum("vaa->v", normal) + 1e-12)[:, None, None] * np.eye(len(last))
    moves = np.linalg.solve(normal, -np.einsum("vra,vr->va", slopes, gaps)[..., None])[..., 0]
    moves /= np.maximum(np.linalg.norm(moves, axis=1, keepdims=True) / 2, 1)
    vertices = mesh.vertices.copy()
    vertices[seam] = (at + moves).clip(0, last)
    return Mesh(vertices, mesh.faces, mesh.sides)


def zero_level(values: Floats) -> Mesh:
    return boundary(np.stack([np.zeros_like(values), values], axis=-1))


def _vertex_means(faces: Ints, values: Floats) -> Floats:
    """From numbers per face, shape (faces, columns), to their mean around each vertex."""
    corners = faces.ravel()
    totals = [np.bincount(corners, np.repeat(each, faces.shape[1])) for each in values.T]
    return np.column_stack(totals) / np.bincount(corners)[:, None]
