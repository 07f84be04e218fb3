"""Making an attempt of a trained project: scoring it, and naming it by what sets it apart."""

from neuropad.engine.base.formatting import layer_sizes, number
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.fingerprints import Fingerprints, used_columns
from neuropad.engine.editing.attempts import Attempts, basis_of, without_table
from neuropad.engine.evaluation.health import hyperparameters_of
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.scorecards import scorecard
from neuropad.engine.evaluation.verdict import MOST_TRAINING_ROWS
from neuropad.engine.kernels.objective import usual_loss
from neuropad.engine.project.attempt import Attempt
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.search.comparison import method_name
from neuropad.engine.settings.declarations import DECLARATIONS

MOST_FACTS = 2  # in a name, after the shape


def attempt_of(trained: Project, earlier: Attempts, name: str = "") -> Attempt[Project]:
    """One that is given a `name` counts as the user's choice."""
    require_none(problem(trained))
    tested, data = trained.tested, trained.data
    rows = tested.data.test_rows
    scored = rows if len(rows) else sampled(data.training_rows, MOST_TRAINING_ROWS)
    scores = LabelledRows(tested.data, scored).scores(tested.predictor)
    return Attempt(
        name=name or _name_for(trained, earlier),
        project=without_table(trained),
        score=scorecard(scores, tested.predictor, are_unseen=len(rows) > 0),
        basis=basis_of(trained),
        rows=Fingerprints.of(data.table, used_columns(data.columns)),
        is_test=tested.data.is_test,
        was_seen=data.usable & ~data.is_test,
        is_chosen=bool(name),
    )


def _name_for(trained: Project, earlier: Attempts) -> str:
    """Its shape, and how it differs from the last attempt of that shape."""
    shape, *facts = _facts(trained)
    for attempt in reversed(earlier):
        other, *theirs = _facts(attempt.project)
        if other == shape:
            telling = [ours for ours, fact in zip(facts, theirs, strict=True) if ours != fact]
            return ", ".join([shape, *filter(None, telling)][: 1 + MOST_FACTS])
    return shape


def _facts(project: Project) -> tuple[str, ...]:
    network, settings = project.network, hyperparameters_of(project)
    sources, targets = network.ends[: len(network.connections)].T
    skips = bool((network.depths[targets] - network.depths[sources] > 1).any())
    has_filters = any(neuron.cell for neuron in network.hidden)
    shape = layer_sizes(network.layers) + " with filters" * has_filters + " + skips" * skips
    return (
        "Ensemble" if network.members else shape,
        " + ".join(sorted({neuron.activation.label for neuron in network.hidden})),
        method_name(settings),
        f"decay {number(settings.decay or 0)}",
        DECLARATIONS["loss"].choices[settings.loss or usual_loss(network)].lower(),
    )
