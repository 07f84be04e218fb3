"""The built-in tables, each with a small network and settings that show it off."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import pandas as pd

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.cells.columns import Column
from neuropad.engine.cells.notation import Notation
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.rebuilding import with_inputs_as_targets
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.data.split import SplitRule
from neuropad.engine.data.synthetic import SHAPES, sample
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings
from neuropad.resources import FOLDER


@dataclass(frozen=True)
class Example:
    title: str
    hidden: tuple[int, ...]
    rows: int = 360  # of a made-up table
    rate: float = 0.01
    decay: float = 0.0
    target: str = ""  # the last column, unless named
    activation: Activation | None = None
    is_autoencoder: bool = False

    @property
    def settings(self) -> Settings:
        """Small, steady steps, which are good to watch."""
        return Settings(
            optimizer="adam", rate=self.rate, batch=32, decay=self.decay, validation=0.0
        )


EXAMPLES: Mapping[str, Example] = {
    "rings": Example("Rings", (5, 3), rate=0.005),
    "xor": Example("XOR", (4,), decay=1e-4),
    "xor4": Example("Four-row XOR", (2,), rate=0.1, decay=1e-4, activation=Activation.SIGMOID),
    "spiral": Example("Spirals", (8, 8), rows=500, decay=1e-4),
    "blobs": Example("Blobs", (3,), rate=0.002),
    "moons": Example("Moons", (6,), rate=0.03),
    "checkerboard": Example("Checkerboard", (10, 10), rows=1000),
    "clusters": Example("Five classes in 3D", (5,), rate=0.002),
    "curve": Example("Curve", (8, 6), rows=120, rate=0.02),
    "saddle": Example("z = x⁴ − y²", (8,), rows=500),
    "iris": Example("Iris", (4,), decay=1e-3),
    "penguins": Example("Penguins", (4,), rate=0.002, decay=1e-3, target="species"),
    "digits": Example(
        "Handwritten digits", (32,), rate=0.005, decay=1e-4, activation=Activation.RELU
    ),
    "encoder": Example("8-3-8 encoder", (3,), rate=0.03, decay=3e-4, is_autoencoder=True),
}
FIRST = "rings"


def example_table(name: str) -> pd.DataFrame:
    if name not in EXAMPLES:
        raise NeuropadError(f"There is no example “{name}”. Choose from: {', '.join(EXAMPLES)}.")
    if name in SHAPES:
        return sample(name, EXAMPLES[name].rows)
    with (FOLDER / "data" / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)


def example(name: str) -> Project:
    """The whole example, wired and ready to train."""
    table, chosen = example_table(name), EXAMPLES[name]
    plain = dict.fromkeys(table.columns, Notation())  # its text needs no second reading
    targets = [] if chosen.is_autoencoder else [chosen.target or table.columns[-1]]
    suggested = suggest_columns(table, targets, notations=plain)
    columns = suggested if targets else with_inputs_as_targets(suggested)
    data = Dataset.of(table, columns, chosen.settings, chosen.title)
    return Project(data=data, settings=chosen.settings).built(chosen.hidden, chosen.activation)


def with_example(project: Project, name: str) -> Project:
    """On built-in data. An empty canvas stays empty, and the user's own network is kept."""
    whole = example(name)
    if project.network.neurons and not project.provenance.is_drawn:
        return whole
    if project.settings == Settings():
        project = project.with_settings(**asdict(whole.settings))
    return project.with_table(whole.data.table, whole.data.columns, whole.data.name)


def with_sample(project: Project, shape: str, rows: int, noise: float, seed: int) -> Project:
    """On other rows of the same made-up shape, with training rewound."""
    rewound = project.rewound()
    data = replace(rewound.data, table=sample(shape, rows, noise, seed), sampled=(noise, seed))
    return rewound.with_data(data.split_again(project.settings))


def example_name(project: Project) -> str | None:
    """Which built-in data the project is on. A user's own table goes by its file name."""
    return next((name for name, each in EXAMPLES.items() if each.title == project.data.name), None)


def with_own_table(
    project: Project,
    table: pd.DataFrame,
    columns: Sequence[Column],
    name: str,
    rule: SplitRule | None = None,
) -> Project:
    """On the user's table. What an example or a lesson chose for its data does not come along."""
    if project.provenance.is_lesson:
        opened = Project(handin=project.handin).with_table(table, columns, name, rule)
        return opened.built() if opened.data.encoding.targets else opened
    if shown := example_name(project):
        theirs = asdict(EXAMPLES[shown].settings)
        own = {
            key: value for key, value in asdict(project.settings).items() if value != theirs[key]
        }
        project = replace(
            project, settings=Settings(**own), run=replace(project.run, hyperparameters=None)
        )
        project = project if project.provenance.is_drawn else project.reset()
    return project.with_table(table, columns, name, rule)
