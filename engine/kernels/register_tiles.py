"""Four neurons' signals at a time, held in registers while a matrix product is worked out."""

from neuropad.engine.kernels.simd import Pointer, Simd, inline

Tile = tuple[Simd, Simd, Simd, Simd]


@inline
def load_tile(signals: Pointer, slots: Pointer, k: int) -> Tile:
    return signals[slots[k]], signals[slots[k + 1]], signals[slots[k + 2]], signals[slots[k + 3]]


@inline
def store_tile(into: Pointer, slots: Pointer, k: int, tile: Tile) -> None:
    into[slots[k]], into[slots[k + 1]], into[slots[k + 2]], into[slots[k + 3]] = tile


@inline
def multiply_add(sums: Tile, signal: Simd, matrix: Pointer, at: int, down: int) -> Tile:
    """The sums, each with `signal` added times the next weight down the matrix."""
    return (
        sums[0] + matrix[at] * signal,
        sums[1] + matrix[at + down] * signal,
        sums[2] + matrix[at + 2 * down] * signal,
        sums[3] + matrix[at + 3 * down] * signal,
    )
