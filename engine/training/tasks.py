"""How the threads of the training loop share out the tasks of a stage.

Thread 0 leads: it posts a ticket for each task, and goes on when all are done. Each thread takes
the tickets nearest its own share first, so that the same weights stay in the same core's cache.
The leader takes whatever is left, so a helper that comes late, or never, holds nothing up.
"""

from neuropad.engine.kernels.atomics import compare_and_swap, nap, observe, publish
from neuropad.engine.kernels.simd import inline, numbers_at
from neuropad.engine.training.loop_state import DONE, TAKEN, Board

ALONE = -1  # in place of a thread's number, if it has no helpers
SPINS = 200_000  # looks at a number, of about a nanosecond each, before a thread starts to nap


@inline
def next_task(board: Board, thread: int, stage: int, count: int, last: int) -> int:
    """A task of this stage for this thread, or -1 once none is left. `last` starts at -1."""
    if thread == ALONE:
        return last + 1 if last + 1 < count else -1
    if last >= 0:
        publish(numbers_at(board.tickets, last), DONE)
    elif thread == 0:
        for task in range(count):
            publish(numbers_at(board.tickets, task), stage)
        posting = numbers_at(board.posting, 0)
        posting[1], posting[2] = stage, count
        publish(posting, posting[0] + 1)
    elif observe(numbers_at(board.posting, 1)) != stage:
        return -1

    count = observe(numbers_at(board.posting, 2))
    task = int(thread * count // board.threads)
    for _ in range(count):
        ticket = numbers_at(board.tickets, task)
        if observe(ticket) == stage and compare_and_swap(ticket, stage, TAKEN):
            return task
        task = task + 1 if task + 1 < count else 0
    if thread == 0:
        for task in range(count):
            await_change(board, numbers_at(board.tickets, task), TAKEN)
    return -1


@inline
def await_posting(board: Board, seen: int) -> int:
    """How many stages have been posted, once that is not `seen`; CLOSED if the leader has left."""
    return await_change(board, numbers_at(board.posting, 0), seen)


@inline
def await_change(board: Board, number: object, old: int) -> int:
    spins = 0
    while observe(number) == old:
        spins += 1
        if spins > SPINS:
            nap(board.held_lock)
    return observe(number)  # type: ignore[no-any-return]
