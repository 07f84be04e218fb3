"""The designs that the search tries. They differ so that they err on different rows."""

from dataclasses import dataclass, replace

from neuropad.engine.network.activation import Activation

TANH = Activation.TANH


@dataclass(frozen=True)
class Design:
    """Its three decays are multiples of one strength, which the search finds for the table."""

    hidden: tuple[int, ...]
    activation: Activation = Activation.RELU
    ramps: bool = False
    anneals: bool = False  # with Adam; the others use L-BFGS where that is affordable
    decay: float = 0.3
    column_decay: float = 0.0
    l1: float = 0.0
    gain: float = 1.0  # on ramps and flags, which decay then holds back less than straight lines
    is_relaxed: bool = False  # it learns under a stronger decay first, which picks its columns

    def changed(self, **changes: object) -> "Design":
        return replace(self, **changes)  # type: ignore[arg-type]


REGRESSION = Design((), TANH, decay=0.1)
SMOOTH = Design((16,), TANH)

_USUAL = Design((32, 16), ramps=True, anneals=True, decay=0.2, column_decay=3)
_DEEP = _USUAL.changed(hidden=(32, 24, 16), decay=0.1)

# The first of each list finds the strength. A number is how many strides weaker another is tried.
FOR_TABLES = (
    (_DEEP, 0),
    (_DEEP.changed(is_relaxed=True), 1),
    (_DEEP.changed(gain=2.5, decay=0.13, column_decay=4), 0),
    (_USUAL.changed(gain=2.5, decay=0.26, column_decay=4), 0),
    (_USUAL.changed(ramps=False, decay=0.12, column_decay=1.8), 0),
    (_USUAL.changed(decay=0.07, column_decay=0.35, l1=0.35), 0),
    (_USUAL.changed(hidden=(), decay=0.5, column_decay=0.5), 0),
    (SMOOTH, 0),
    (REGRESSION, 0),
)
FOR_SHORT_TABLES = ((Design((32,)), 0), (Design((24, 12)), 0))  # beside those
FOR_FEW_ROWS = (
    (SMOOTH, 0),
    (Design((6,), TANH), 0),
    (Design((16, 8), TANH), 0),
    (Design((32,)), 0),
    (Design((24, 12)), 0),
    (Design((32,), ramps=True), 0),
    (Design((24, 12), ramps=True), 0),
    (REGRESSION, 0),
)
# They shut out useless inputs. Among a few columns, ordinary decay copes with those.
FOR_MANY_COLUMNS = (
    (Design((32,), decay=0.06, l1=0.6), 0),
    (Design((24, 12), decay=0.06, l1=0.6), 0),
)
