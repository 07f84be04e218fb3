"""Lending idle cores to the training of a large network."""

import ctypes
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from threading import Thread, get_ident
from time import perf_counter

import numpy as np

from neuropad.engine.base.arrays import Ints, aligned
from neuropad.engine.base.parallel import cores
from neuropad.engine.kernels.plan import MAX_PACKS, Block, Plan, Signals, lane_count
from neuropad.engine.training.loop_state import CLOSED, SHARE, Board, State

WORK_FOR_A_THREAD = 1_000_000  # rows at once times weights; less is not worth handing over
LINE = 16  # numbers; what two threads write must not share a line of the cache
BROAD = 32  # inputs; the first layer of fewer is not worth a stage of its own
TRY_AGAIN = 20  # calls, after which the slower way is timed anew
EARLY_TRIALS = (3, 4, 6, 10)
FADING = 0.9  # a call can be slow by chance but not quick, so the best lately counts

_leaders: set[int] = set()  # the threads that lead a training loop at this moment


class Helpers:
    """Whether helpers pay depends on how far apart the cores are, and on what else is running.

    They never change the result, so both ways are timed and the quicker is used.
    """

    def __init__(self, plan: Plan, signals: Signals, batch: int) -> None:
        dtype = signals.values.dtype.name
        work = min(batch, MAX_PACKS * lane_count(dtype)) * plan.length
        threads = min(cores(), MAX_PACKS, work // WORK_FOR_A_THREAD) if dtype == "float32" else 1
        self._ways = [(_board(plan, dtype, 1), [signals])]
        if threads > 1:
            board = _board(plan, dtype, threads)
            own = [_own(plan, signals, board.first_blocks > 0) for _ in range(threads)]
            self._ways.insert(0, (board, own))
        self._speeds, self._calls = np.zeros(len(self._ways)), 0

    def run(self, loop: Callable[[Signals, Board, int], bool], state: State) -> bool:
        """Runs `loop` as thread 0 and, as far as cores are free, as more threads beside it."""
        self._calls += 1
        is_trial = self._calls % TRY_AGAIN == 0 or self._calls in EARLY_TRIALS
        way = int((np.argmin if is_trial else np.argmax)(self._speeds))
        _leaders.add(get_ident())
        board, signals = self._ways[way]
        board = board._replace(threads=min(board.threads, cores() // len(_leaders)) or 1)
        board.posting[0] = 0
        helpers = [
            Thread(target=loop, args=(signals[k], board, k)) for k in range(1, board.threads)
        ]
        began, budget = perf_counter(), state.budget
        try:
            for helper in helpers:
                helper.start()
            return loop(signals[0], board, 0)
        finally:
            board.posting[0] = CLOSED
            for helper in filter(Thread.is_alive, helpers):
                helper.join()
            _leaders.remove(get_ident())
            if state.started and state.epoch:  # the first calls only measure, and wait for memory
                speed = (budget - state.budget) / max(perf_counter() - began, 1e-6)
                self._speeds[way] = max(speed, FADING * self._speeds[way])


def _own(plan: Plan, shared: Signals, loads: bool) -> Signals:
    """With a thread's own room for the latest pack and, if it `loads` every row, for the inputs."""
    own = plan.signals(MAX_PACKS if loads else 1, shared.values.dtype.name)
    inputs = own.inputs if loads else shared.inputs
    return shared._replace(inputs=inputs, sums=own.sums, slopes=own.slopes, targets=own.targets)


def _board(plan: Plan, dtype: str, threads: int) -> Board:
    """With an equal share of the first layer for each thread, and one of the other weights."""
    blocks, length = plan.wiring.blocks, len(plan.vectors(dtype=dtype))
    first = _first_blocks(plan) if threads > 1 else 0
    bounds = [0, blocks["weights"][first], length] if 0 < first < len(blocks) else [0, length]
    wanted = [np.linspace(*span, threads, False, dtype=np.int64) for span in pairwise(bounds)]
    pieces = _cut(blocks, np.concatenate(wanted))
    starts = np.append(pieces["weights"].searchsorted(np.concatenate(wanted)), len(pieces))
    vectors = np.append(pieces["weights"], length)[starts] // lane_count(dtype)

    shares = np.zeros(len(starts) - 1, SHARE)
    shares["is_first"][:threads] = first > 0
    shares["piece"], shares["last_piece"] = starts[:-1], starts[1:]
    shares["vector"], shares["last_vector"] = vectors[:-1], vectors[1:]
    shares = shares.reshape(-1, threads).T.flatten()  # each thread's own lie together
    posting, tickets = aligned((LINE,), "int64"), aligned((2 * MAX_PACKS, LINE), "int64")
    scores = aligned((MAX_PACKS, LINE), "float64")
    return Board(threads, posting, tickets, scores, pieces, shares, first, _held_lock())


def _first_blocks(plan: Plan) -> int:
    """How many blocks make up a broad first layer, if nothing else reads the inputs."""
    blocks = plan.wiring.blocks
    is_first = (blocks["given"] == blocks["fan_in"]) & (blocks["fan_in"] > BROAD)
    first = int(np.append(is_first, False).argmin())
    return first if (blocks["given"][first:] <= 1).all() else 0


def _cut(blocks: Block, places: Ints) -> Block:
    """The blocks, cut near these places among the weights.

    A cut falls only where the kernels would start their next eight neurons anyway, so each sum is
    made just as it is in a whole block.
    """
    for place in places[::-1].tolist():
        at = blocks["weights"].searchsorted(place, "right") - 1
        size, stride, start = blocks[["size", "stride", "weights"]][at].item()
        kept = 8 * -((start - place) // (8 * max(stride, 1)))
        if 0 < kept < size:
            blocks = np.insert(blocks, at, blocks[at])
            blocks["size"][at : at + 2] = kept, size - kept
            blocks["members"][at + 1] += kept
            blocks["weights"][at + 1] += kept * stride
    return blocks


@cache
def _held_lock() -> int:
    allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
    lock: int = allocate()
    ctypes.pythonapi.PyThread_acquire_lock(ctypes.c_void_p(lock), 0)
    return lock
