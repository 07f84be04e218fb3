"""Lending idle cores to the training of a large network."""

import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import get_ident

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.parallel import cores
from neuropad.engine.kernels.plan import BLOCK, MAX_PACKS, Plan, aligned
from neuropad.engine.training.loop_state import CLOSED, Board

WORK_FOR_A_THREAD = 400_000  # rows times weights in a batch; less is not worth handing over
LINE = 16  # numbers; what two threads write must not share a line of the cache
TASKS_PER_THREAD = 2

_training: set[int] = set()  # the threads that lead a training loop at this moment


def useful_threads(plan: Plan, batch: int) -> int:
    return max(1, min(cores(), MAX_PACKS, batch * plan.length // WORK_FOR_A_THREAD))


def board_for(plan: Plan, threads: int) -> Board:
    """With the gradient cut into tasks of about as many weights each.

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
    starts = np.searchsorted(pieces["weights"], np.arange(tasks) * plan.length // tasks)
    tickets = aligned((max(tasks, MAX_PACKS), LINE), "int64")
    scores = aligned((MAX_PACKS, LINE), "float64")
    cuts = np.append(starts, len(pieces))
    return Board(1, _posting(), tickets, scores, np.require(pieces, BLOCK), cuts, _held_lock())


def with_helpers(loop: Callable[[Board, int], bool], board: Board, wanted: int) -> bool:
    """Runs `loop` as thread 0 and, as far as cores are free, as more threads beside it."""
    _training.add(get_ident())
    threads = min(wanted, cores() // len(_training)) or 1
    if threads > 1:
        board = board._replace(threads=threads, posting=_posting())
    try:
        for thread in range(1, threads):
            _pool().submit(loop, board, thread)
        return loop(board, 0)
    finally:
        board.posting[0] = CLOSED
        _training.remove(get_ident())


def _posting() -> Ints:
    return aligned((LINE,), "int64")


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), "training helper")


@cache
def _held_lock() -> int:
    allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
    lock: int = allocate()
    ctypes.pythonapi.PyThread_acquire_lock(ctypes.c_void_p(lock), 0)
    return lock
