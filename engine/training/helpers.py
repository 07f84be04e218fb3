"""Lending idle cores to the training of a large network."""

import ctypes
from collections.abc import Callable
from functools import cache
from threading import Thread, get_ident
from time import perf_counter

import numpy as np

from neuropad.engine.base.parallel import cores
from neuropad.engine.kernels.plan import MAX_PACKS, Plan, aligned, lane_count
from neuropad.engine.training.loop_state import CLOSED, Board, State

WORK_FOR_A_THREAD = 1_000_000  # rows at once times weights; less is not worth handing over
LINE = 16  # numbers; what two threads write must not share a line of the cache
TASKS_PER_THREAD = 2
TRY_AGAIN = 20  # calls, after which the slower way is timed anew

_leaders: set[int] = set()  # the threads that lead a training loop at this moment


class Helpers:
    """Whether helpers pay depends on how far apart the cores are, and on what else is running.

    They never change the result, so both ways are timed and the quicker is used.
    """

    def __init__(self, plan: Plan, dtype: str, batch: int) -> None:
        work = min(batch, MAX_PACKS * lane_count(dtype)) * plan.length
        useful = min(cores(), MAX_PACKS, work // WORK_FOR_A_THREAD) if dtype == "float32" else 1
        self.threads = max(useful, 1)
        self._boards = [_board(plan, dtype, count) for count in sorted({self.threads, 1})[::-1]]
        self._speeds, self._calls = [np.inf] * len(self._boards), 0

    def run(self, loop: Callable[[Board, int], bool], state: State) -> bool:
        """Runs `loop` as thread 0 and, as far as cores are free, as more threads beside it."""
        self._calls += 1
        way = int((np.argmax if self._calls % TRY_AGAIN else np.argmin)(self._speeds))
        _leaders.add(get_ident())
        threads = min(self._boards[way].threads, cores() // len(_leaders)) or 1
        board = self._boards[way]._replace(threads=threads)
        board.posting[0] = 0
        helpers = [Thread(target=loop, args=(board, k), daemon=True) for k in range(1, threads)]
        began, budget = perf_counter(), state.budget
        try:
            for helper in helpers:
                helper.start()
            return loop(board, 0)
        finally:
            board.posting[0] = CLOSED
            for helper in filter(Thread.is_alive, helpers):
                helper.join()
            _leaders.remove(get_ident())
            if state.started and state.epoch:  # the first calls only measure, and wait for memory
                self._speeds[way] = (budget - state.budget) / max(perf_counter() - began, 1e-6)


def _board(plan: Plan, dtype: str, threads: int) -> Board:
    """With the weights cut into tasks of about the same size.

    Blocks are cut only where `add_gradient` would start its next four neurons anyway, so each sum
    is made just as it is by one thread.
    """
    pieces, tasks = plan.wiring.blocks, 1 if threads == 1 else TASKS_PER_THREAD * threads
    if tasks > 1:
        pieces = np.repeat(pieces, (pieces["size"] + 3) // 4)
        first = np.searchsorted(pieces["members"], pieces["members"])
        neuron = 4 * (np.arange(len(pieces)) - first)
        pieces["size"] = np.minimum(pieces["size"] - neuron, 4)
        pieces["members"] += neuron
        pieces["weights"] += neuron * pieces["stride"]
    length = len(plan.vectors(dtype=dtype))
    starts = np.arange(tasks + 1) * length // tasks
    cuts = np.column_stack([pieces["weights"].searchsorted(starts), starts // lane_count(dtype)])
    tickets = aligned((max(tasks, MAX_PACKS), LINE), "int64")
    scores = aligned((MAX_PACKS, LINE), "float64")
    return Board(threads, aligned((LINE,), "int64"), tickets, scores, pieces, cuts, _held_lock())


@cache
def _held_lock() -> int:
    allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
    lock: int = allocate()
    ctypes.pythonapi.PyThread_acquire_lock(ctypes.c_void_p(lock), 0)
    return lock
