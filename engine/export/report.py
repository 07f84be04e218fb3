"""The .html export: one offline page that says what a model is and how far to trust it."""

from base64 import b64encode
from collections.abc import Collection
from dataclasses import asdict
from io import BytesIO

import numpy as np
from markupsafe import Markup

from neuropad.engine.base.formatting import briefly, counted, decimal, number, percent
from neuropad.engine.base.progress import Report
from neuropad.engine.cells.columns import ColumnKind, Role
from neuropad.engine.cells.text import span
from neuropad.engine.data.accounts import notable
from neuropad.engine.data.cautions import cautions
from neuropad.engine.data.encoding import Coding, Encoding
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.evaluation.cost_scores import CostScores
from neuropad.engine.evaluation.present_loss import loss_name
from neuropad.engine.evaluation.verdict import Judgement, judge
from neuropad.engine.explain.drivers import direction
from neuropad.engine.explain.importance import Importance, permutation_importance
from neuropad.engine.export.description import describe
from neuropad.engine.export.formats import Options
from neuropad.engine.export.report_checks import probability_charts, range_lines
from neuropad.engine.export.templates import filled
from neuropad.engine.pictures.charts import loss_chart, surface_chart, surface_grid
from neuropad.engine.pictures.diagram import diagram
from neuropad.engine.pictures.render import markup, pixels
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.engine.surfaces.axes import Dimension

MOST_NAMED = 6  # categories of a column
MOST_DRIVERS, LEAST_DRIVER = 10, 0.02  # the weakest, as a share of the strongest
USUAL_SETTINGS = ("optimizer", "rate", "batch", "decay", "loss", "seed")


def write(project: Project, options: Options) -> bytes:
    model, data, run = describe(project), project.data, project.tested.run
    has_rows = problem(project) is None
    judgement = judge(project, options.report) if has_rows else None
    importance = permutation_importance(project, options.report) if has_rows else []
    used = {column.name for column in model.columns}
    surface, held = _surface(project, options.rows)
    return filled(
        "report.html",
        model=model,
        targets=briefly(project.predictor.targets),
        data=project.tested.data,
        split=project.tested.split,
        is_refitted=project.is_refitted,
        loss_name=loss_name(project),
        kept_epoch=run.history.kept_epoch,
        judgement=judgement,
        comparison=_comparison(judgement) if judgement else [],
        importance=_without_most_pixels(project, importance),
        directions=_directions(project, importance, options.report),
        charts=probability_charts(project, judgement) if judgement else [],
        range_lines=range_lines(project, judgement, options.report) if judgement else [],
        largest_fall=max((each.fall for each in importance), default=0),
        diagram=Markup(markup(diagram(project))),
        loss=Markup(markup(loss_chart(run.history, 420, 360))) if run.epoch else "",
        surface=surface,
        held=held,
        columns=_columns(project, used),
        settings=_settings(project),
        stop=run.stop.message if run.stop else "",
        cautions=cautions(data.table, data.columns) if has_rows else [],
        with_rows=options.rows,
        counted=counted,
        number=number,
        percent=percent,
        decimal=decimal,
    )


def _comparison(judgement: Judgement) -> list[tuple[str, str, str, float, bool]]:
    """Who answered, the cost, the score in words and as a share, and if it is the headline."""
    guess, other = judgement.guess_name, judgement.other
    scored = {
        "This network": judgement.test,
        "A linear model": judgement.linear,
        guess[0].upper() + guess[1:]: judgement.guess,
        judgement.season_name.capitalize(): judgement.season,
        f"Such a network, on {other.name if other else ''}": other.scores if other else None,
        "This network, on its training rows": judgement.training,
        "This network, on its validation rows": judgement.validation,
    }
    return [
        (
            name,
            number(each.cost) if isinstance(each, CostScores) else "",
            each.written(each.score),
            max(each.score or 0, 0),
            each is judgement.test,
        )
        for name, each in scored.items()
        if each
    ]


def _without_most_pixels(project: Project, importance: list[Importance]) -> list[Importance]:
    pixels = [each for each in importance if project.data.encoding[each.column].column.pixel]
    dropped = set(pixels[MOST_DRIVERS:])
    return [each for each in importance if each not in dropped]


def _columns(project: Project, used: Collection[str]) -> list[dict[str, str]]:
    """A picture's pixels share one line."""
    encoding = project.data.encoding
    image = encoding.image
    codings = [each for each in encoding.codings if not (image and each.column.pixel)]
    lines = [_column(project, each, each.column.name in used) for each in codings]
    if not image:
        return lines
    size = " × ".join(map(str, image.shape))
    pixels = {
        "name": briefly([each.name for each in image.columns], 2),
        "kind": "pixels",
        "use": "input and target" if encoding.is_autoencoder else "input",
        "values": f"a picture of {size}, {span(image.darkest, image.brightest)}",
        "gaps": "",
    }
    return [pixels, *lines]


def _directions(project: Project, importance: list[Importance], report: Report) -> dict[str, str]:
    """Which way each of the columns that matter pushes the answer."""
    drivers = [each for each in importance if each.fall > LEAST_DRIVER * max(importance[0].fall, 0)]
    drivers = [each for each in drivers if not project.data.encoding[each.column].column.pixel]
    targets, found = range(len(project.predictor.targets)), {}
    for done, each in enumerate(drivers[:MOST_DRIVERS]):
        report(done / MOST_DRIVERS, f"Varying {each.column}")
        shown = [None] if len(targets) == 1 else targets
        found[each.column] = " ".join(direction(project, each.column, one) for one in shown)
    return found


def _surface(project: Project, with_rows: bool) -> tuple[str, bool]:
    """A PNG in base 64, and whether other columns had to be held still for it."""
    if not (grid := surface_grid(project)):
        return "", False
    file = BytesIO()
    pixels(surface_chart(project.predictor, grid, 420, 360, with_rows), 2).save(file, "PNG")
    return b64encode(file.getvalue()).decode(), bool(grid.slice.held)


def _column(project: Project, coding: Coding, is_used: bool) -> dict[str, str]:
    """Only totals, and nothing of a column that the model does not use."""
    column, table = coding.column, project.data.table
    use = str(column.role) if column.role is not Role.IGNORED else "in a formula"
    found = {"name": column.name, "kind": str(column.kind), "use": use, "values": "", "gaps": ""}
    if not is_used:
        words = "row weights" if column.role is Role.WEIGHT else "left out"
        return found | {"use": words, "values": column.reason}
    if column.kind is ColumnKind.CATEGORY:
        own = [each for each in coding.summaries if each.feature.kind is FeatureKind.CATEGORY]
        own = sorted(own, key=lambda each: -each.mean)[:MOST_NAMED]
        shares = [f"{each.feature.detail or '(empty)'} {each.mean:.0%}" for each in own]
        more = len(coding.categories) - len(own)
        found["values"] = ", ".join(shares) + (f" and {more:,} more" if more else "")
    elif column.kind is ColumnKind.DATE:
        parts = (each.detail for each in coding.features if each.kind is FeatureKind.DATE_PART)
        found["values"] = ", ".join(parts)
    elif coding.summaries:
        s = coding.without_wild(coding.summaries[0])
        low, high, mean = map(Dimension(coding, s.low, s.high).words, (s.low, s.high, s.mean))
        found["values"] = f"{low} to {high}, average {mean}"
    read = (each for each in project.network.input_features if each.column == column.name)
    done = notable(Encoding((coding,)), read).get(column.name)
    found["values"] = ". ".join(filter(None, [found["values"], done]))
    if column.name in table and coding.features:
        if column.kind is ColumnKind.CATEGORY:
            gaps = table[column.name].isna().sum()
        else:
            gaps = np.isnan(project.data.encoding.values(table, coding.features[:1], False)).sum()
        found["gaps"] = f"{gaps:,}"
    return found


def _settings(project: Project) -> dict[str, str]:
    """The main ones, and any other that is not at its default."""
    used = project.run.hyperparameters
    if not used:
        return {}
    defaults, shown = asdict(type(project.settings)()), {}
    for name, value in asdict(used).items():
        declared = DECLARATIONS[name]
        if used.optimizer == "lbfgs" and name == "rate":  # it finds its own steps
            continue
        if name in ("validation", "patience", "cooling") and not used.validation:
            continue
        if name in ("anneal", "column_decay") and not value:
            continue
        if value is None or (name not in USUAL_SETTINGS and value == defaults[name]):
            continue
        if declared.type is bool:
            shown[declared.label] = "yes" if value else "no"
        elif name == "batch" and not value:
            shown[declared.label] = "all rows"
        else:
            shown[declared.label] = declared.choices.get(value) or number(value, 4)
    return shown
