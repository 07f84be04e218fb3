"""Four neurons' signals at a time, held in registers while a matrix product is worked out."""

from neuropad.engine.kernels.plan import Reals
from neuropad.engine.kernels.simd import Pointer, Simd, add_into, inline, numbers_at

Tile = tuple[Simd, Simd, Simd, Simd]


@inline
def load_tile(signals: Pointer, slots: Pointer, k: int) -> Tile:
    return signals[slots[k]], signals[slots[k + 1]], signals[slots[k + 2]], signals[slots[k + 3]]


@inline
def store_tile(into: Pointer, slots: Pointer, k: int, tile: Tile) -> None:
    into[slots[k]], into[slots[k + 1]], into[slots[k + 2]], into[slots[k + 3]] = tile


@inline
def add_tile(matrix: Reals, at: int, down: int, tile: Tile) -> None:
    """Adds each neuron's lanes to a stretch of its row of the matrix."""
    add_into(numbers_at(matrix, at), tile[0])
    add_into(numbers_at(matrix, at + down), tile[1])
    add_into(numbers_at(matrix, at + 2 * down), tile[2])
    add_into(numbers_at(matrix, at + 3 * down), tile[3])


@inline
def multiply_add(sums: Tile, signal: Simd, matrix: Pointer, at: int, down: int) -> Tile:
    """The sums, each with `signal` added times the next weight down the matrix."""
    return (
        sums[0] + matrix[at] * signal,
        sums[1] + matrix[at + down] * signal,
        sums[2] + matrix[at + 2 * down] * signal,
        sums[3] + matrix[at + 3 * down] * signal,
    )
