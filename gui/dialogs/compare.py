"""Train > Compare: the present network trained in several ways, pinned beside the user's run."""

from functools import partial

from neuropad.engine.evaluation.health import hyperparameters_of
from neuropad.engine.search.comparison import COMPARISONS, compare
from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.gui.docking.workspace import Workspace
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.session.document import Document
from neuropad.gui.session.pins import Pins


def compare_runs(document: Document, workspace: Workspace, what: str) -> None:
    project = document.work
    job = partial(compare, project, COMPARISONS[what])
    runs = run_with_progress(workspace, f"Comparing {what}", job, kernels=True)
    if not runs or document.work.data is not project.data:
        return
    if all(run.project.network is project.network for run in runs):
        workspace.reveal("landscape")
    workspace.reveal("loss")
    Pins.of(document).show_comparison(runs)
    methods = {str(hyperparameters_of(run.project).optimizer) for run in runs}
    by = f" of {DECLARATIONS['optimizer'].choices[methods.pop()]}" if len(methods) == 1 else ""
    document.said.emit(f"Pinned {len(runs)} runs{by} from the same start. Your own is as it was.")
