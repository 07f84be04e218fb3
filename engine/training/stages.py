"""The stages of learning from some rows, each cut into tasks that any thread may take.

No sum is ever split between two tasks, so the result does not depend on how many threads there
are. Moving numbers from one core's cache to another's is slow. So a broad first layer is shared
out by neuron, and each thread loads every row for itself: the bulk of the weights and the inputs
then never move. The other layers are shared out by row.
"""

from neuropad.engine.base.arrays import Ints
from neuropad.engine.kernels.backprop import run_pack
from neuropad.engine.kernels.compiler import static
from neuropad.engine.kernels.input_gradient import add_input_gradient
from neuropad.engine.kernels.load_rows import load
from neuropad.engine.kernels.matmul import add_gradient, first_sums
from neuropad.engine.kernels.objective import Rows
from neuropad.engine.kernels.plan import Signals, Wiring
from neuropad.engine.kernels.simd import inline, numbers_at, simd_at, width
from neuropad.engine.training.descent import descend
from neuropad.engine.training.loop_state import (
    FIRST_LAYER,
    GRADIENT,
    LEARNING,
    PACKS,
    STEP,
    TRAINING,
    Board,
    State,
    Vectors,
)
from neuropad.engine.training.tasks import ALONE, next_task

Tables = tuple[Rows, Rows, Rows]


@static
def is_large(signals: Signals) -> bool:
    """Large networks train in float32, so the other variants leave out what only those need."""
    return signals.values.dtype.name == "float32"


@inline
def run_stages(
    wiring: Wiring,
    signals: Signals,
    tables: Tables,
    order: Ints,
    vectors: Vectors,
    state: State,
    board: Board,
    thread: int,
    loaded: int,
) -> int:
    """Forward, back and the gradient. Takes and gives which chunk `signals.inputs` holds."""
    lanes = width(simd_at(signals.values, 0)[0])
    first_blocks = board.first_blocks if is_large(signals) else 0
    task = -1
    while is_large(signals) and first_blocks:
        task = next_task(board, thread, FIRST_LAYER, len(board.shares), task)
        if task < 0:
            break
        share = board.shares[task]
        if share.is_first:
            loaded = load_chunk(signals, tables, order, state, loaded)
            for piece in range(share.piece, share.last_piece):
                for pack in range(state.packs):
                    first_sums(board.pieces[piece], wiring.slots, signals, pack, vectors.weights)

    while True:
        task = next_task(board, thread, PACKS, state.packs, task)
        if task < 0:
            break
        rows, start = rows_of(state, tables), state.row + task * lanes
        stop = min(start + lanes, state.chunk_end)
        load(signals, task, rows, order[: state.shuffled], start, stop, not first_blocks)
        scores = numbers_at(board.scores, task)
        scores[0], scores[1] = run_pack(
            wiring, signals, task, vectors.weights, rows, state.cross_entropy, state.factor,
            first_blocks,
        )  # fmt: skip

    while thread > 0 or state.factor:
        task = next_task(board, thread, GRADIENT, len(board.shares), task)
        if task < 0:
            break
        share, into = board.shares[task], vectors.weights if state.direct_rate else vectors.gradient
        if is_large(signals) and first_blocks and share.is_first:
            loaded = load_chunk(signals, tables, order, state, loaded)
        for piece in range(share.piece, share.last_piece):
            block = board.pieces[piece]
            left = block.fan_in
            if is_large(signals) and block.reads_rows and state.shuffled:
                start, stop = state.row, state.chunk_end
                left = add_input_gradient(
                    block, wiring.slots, signals, into, tables[TRAINING].inputs,
                    order[start:stop], order[stop : 2 * stop - start],
                )  # fmt: skip
            add_gradient(block, left, wiring.slots, signals, state.packs, into)
    return loaded


@inline
def take_step(vectors: Vectors, state: State, board: Board, thread: int) -> None:
    task = -1
    while True:
        task = next_task(board, thread, STEP, len(board.shares), task)
        if task < 0:
            break
        descend(state, vectors, board.shares[task].vector, board.shares[task].last_vector)


@inline
def role(board: Board, signals: Signals, thread: int) -> int:
    return thread if is_large(signals) and board.threads > 1 else ALONE


@inline
def rows_of(state: State, tables: Tables) -> Rows:
    return tables[TRAINING if state.phase == LEARNING else int(state.phase)]


@inline
def load_chunk(signals: Signals, tables: Tables, order: Ints, state: State, loaded: int) -> int:
    lanes, rows = width(simd_at(signals.values, 0)[0]), rows_of(state, tables)
    for pack in range(0 if loaded == state.chunks else state.packs):
        start = state.row + pack * lanes
        stop = min(start + lanes, state.chunk_end)
        load(signals, pack, rows, order[: state.shuffled], start, stop, True)
    return int(state.chunks)
