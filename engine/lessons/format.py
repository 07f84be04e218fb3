"""What a lesson file may hold. docs/lessons.md describes each field."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from neuropad.engine.data.split import SplitKind
from neuropad.engine.network.activation import Activation

Cell = float | str
Count = Annotated[int, Meta(ge=1, le=1_000_000)]


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt field is an error, not something to pass over."""


class Actions(Part, frozen=True):
    """Things to do, in the order in which they are declared here."""

    # To the project:
    table: str = ""  # a new project, on a file beside the lesson or on built-in data
    targets: tuple[str, ...] = ()
    regression: bool = False
    ignore: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    settings: dict[str, bool | int | float | str] = field(default_factory=dict)
    split: SplitKind | None = None
    split_by: str = ""
    hidden: tuple[Count, ...] | None = None  # a new, fully connected network
    activation: Activation | None = None
    filters: tuple[Count, ...] = ()
    outputs: tuple[str, ...] = ()
    names: dict[str, str] = field(default_factory=dict)
    activations: dict[str, Activation] = field(default_factory=dict)
    connect: tuple[str, ...] = ()
    cut: tuple[str, ...] = ()
    restart: bool = False
    weights: dict[str, float] = field(default_factory=dict)
    freeze: tuple[str, ...] = ()
    descend: Count | None = None
    # To the window:
    original_units: bool | None = None
    select: str | None = None
    row: Count | None = None
    map_layer: Annotated[int, Meta(ge=0)] | None = None
    what_if: dict[str, Cell] = field(default_factory=dict)
    show: str = ""
    controls: dict[str, bool | str] = field(default_factory=dict, name="set")
    press: str = ""
    open: str = ""
    train: bool = False


class Measurement(Part, frozen=True):
    """One measure of the project, such as the prediction for a row."""

    measure: str
    of: str = ""
    row: Count | dict[str, Cell] = 1


class Question(Part, frozen=True):
    """It asks for a number, unless it has `choices`. A students' copy has no `answer`."""

    ask: str
    choices: tuple[str, ...] = ()
    answer: str | float = ""  # a formula, or one of the choices
    within: Annotated[float, Meta(ge=0)] | None = None
    hints: dict[str, str] = field(default_factory=dict)  # a wrong answer: what to say to it
    hint: str = ""  # for any other wrong answer
    because: str = ""


class Slip(Part, frozen=True):
    """A mistake that the author foresaw."""

    when: Annotated[tuple[str, ...], Meta(min_length=1)]
    say: str


class Range(Part, frozen=True):
    """What one of a student's numbers is drawn from."""

    low: float = field(name="from")
    high: float = field(name="to")
    step: Annotated[float, Meta(gt=0)] = 1.0


class Step(Part, frozen=True):
    title: str
    text: str
    question: Question | None = None
    task: str = ""
    until: tuple[str, ...] = ()  # conditions, all of which must hold
    may_change: tuple[str, ...] | None = None
    slips: tuple[Slip, ...] = field(default=(), name="slip")
    then: str = ""
    point_at: tuple[str, ...] = ()  # the first of them that can be seen
    panels: tuple[str, ...] = ()  # as in the step before, if none are named
    setup: Actions = Actions()
    show_me: Actions = Actions()
    remember: dict[str, str] = field(default_factory=dict)  # name: formula


class Script(Part, frozen=True):
    title: str
    steps: Annotated[tuple[Step, ...], Meta(min_length=1, max_length=100)] = field(name="step")
    format: Literal[1, 2] = 1
    summary: str = ""
    ending: str = ""
    homework: bool = False
    numbers: dict[str, Range] = field(default_factory=dict)
    figures: dict[str, Measurement] = field(default_factory=dict)


class Lesson(Struct, frozen=True):
    """As one student gets it."""

    script: Script
    path: Path
    source: dict[str, Any]  # the file's own values, with no student's numbers in them
    student: str = ""
    seed: int = 0
    numbers: dict[str, float] = field(default_factory=dict)
