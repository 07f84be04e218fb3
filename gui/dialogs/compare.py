"""Train > Compare: the present network trained in several ways, drawn beside the user's run."""

from neuropad.engine.base.progress import Report
from neuropad.engine.evaluation.health import hyperparameters_of
from neuropad.engine.project.attempt import Attempt
from neuropad.engine.project.project import Project
from neuropad.engine.search.comparison import COMPARISONS, compare
from neuropad.engine.search.keeping import attempt_of
from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.gui.docking.workspace import Workspace
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.session.document import Document


def compare_runs(document: Document, workspace: Workspace, what: str) -> None:
    project = document.work

    def job(report: Report) -> list[Attempt[Project]]:
        runs = compare(project, COMPARISONS[what], report)
        return [attempt_of(run.project, (), run.name) for run in runs]

    runs = run_with_progress(workspace, f"Comparing {what}", job, kernels=True)
    if not runs or document.work.data is not project.data:
        return
    if all(run.project.network is project.network for run in runs):
        workspace.reveal("landscape")
    workspace.reveal("loss")
    document.attempts.show_comparison(runs)
    methods = {str(hyperparameters_of(run.project).optimizer) for run in runs}
    by = f" of {DECLARATIONS['optimizer'].choices[methods.pop()]}" if len(methods) == 1 else ""
    document.said.emit(f"Kept {len(runs)} attempts{by} from the same start. Your run is as it was.")
