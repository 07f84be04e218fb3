"""Four neurons' signals at a time, held in registers while a matrix product is worked out."""

from neuropad.engine.kernels.simd import Lanes, Pointer, inline

Four = tuple[Lanes, Lanes, Lanes, Lanes]


@inline
def four_of(signals: Pointer, slots: Pointer, k: int) -> Four:
    return signals[slots[k]], signals[slots[k + 1]], signals[slots[k + 2]], signals[slots[k + 3]]


@inline
def put_four(into: Pointer, slots: Pointer, k: int, four: Four) -> None:
    into[slots[k]], into[slots[k + 1]], into[slots[k + 2]], into[slots[k + 3]] = four


@inline
def weighed(sums: Four, signal: Lanes, matrix: Pointer, at: int, down: int) -> Four:
    """The sums, each with `signal` added times the next weight down the matrix."""
    return (
        sums[0] + matrix[at] * signal,
        sums[1] + matrix[at + down] * signal,
        sums[2] + matrix[at + 2 * down] * signal,
        sums[3] + matrix[at + 3 * down] * signal,
    )
