"""A walkthrough's pages as HTML: one table for the window, and all of them for the printer."""

import re
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from html import escape
from string import Template

import numpy as np

from neuropad.engine.base.colours import NEGATIVE, POSITIVE
from neuropad.engine.base.errors import FileError
from neuropad.engine.base.formatting import layer_sizes, number
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.explain.narration import Line, Narrator, Page
from neuropad.engine.explain.walkthrough import Phase, Walkthrough
from neuropad.engine.network.activation import LEAK, Activation
from neuropad.resources import FOLDER

DIGITS = 6
MOST_PARAMETERS = 20_000
OPEN, CLOSE = "\ufdd0", "\ufdd1"  # around an answer until its text is escaped; no text has them
RULES = {  # what someone with a calculator needs: each curve, and its slope
    Activation.LINEAR: ("sum", "1"),
    Activation.SIGMOID: ("1 ÷ (1 + e^−sum)", "value × (1 − value)"),
    Activation.TANH: ("tanh(sum)", "1 − value²"),
    Activation.RELU: ("the sum if it is above 0, or else 0", "1 if the sum is above 0, or else 0"),
    Activation.LEAKY_RELU: (
        f"the sum if it is above 0, or else {LEAK} × sum",
        f"1 if the sum is above 0, or else {LEAK}",
    ),
    Activation.EXPONENTIAL: ("e^sum", "value"),
    Activation.SINE: ("sin(sum), in radians", "cos(sum)"),
    Activation.THRESHOLD: (
        "1 if the sum is above 0, or else 0",
        "s × (1 − s), where s = 1 ÷ (1 + e^−sum)",
    ),
}


class Version(StrEnum):
    WORKED = "worked example"
    BLANKS = "with blanks"
    KEY = "answer key"


HEADINGS = {
    Version.WORKED: "",
    Version.BLANKS: "<p class=name>Name <u></u></p><p>Fill in the blanks, to four digits.</p>",
    Version.KEY: "<p><b>Answer key.</b> Rounding along the way changes the last digits.</p>",
}


def table_html(page: Page, extra: Callable[[Line], str] = lambda line: "") -> str:
    """`extra` gives markup to put after a line's first cell."""

    def row(line: Line, tag: str = "td") -> str:
        first, *others = (f"<b>{escape(c)}</b>" if line.total else escape(c) for c in line.cells)
        cells = "".join(f"<{tag} align=right>{cell}</{tag}>" for cell in others)
        return f"<tr><{tag} align=left>{first}{extra(line)}</{tag}>{cells}</tr>"

    rows = [row(Line(page.headings), "th")] if page.headings else []
    return f"<table cellspacing=0>{''.join([*rows, *map(row, page.lines)])}</table>"


def worksheet(walk: Walkthrough, report: Report = silent, version: Version = Version.WORKED) -> str:
    """The whole calculation as one page that needs no other file."""
    from neuropad.engine.pictures.diagram import diagram  # loads Pillow
    from neuropad.engine.pictures.render import markup

    network = walk.project.network
    if len(network.parameters) > MOST_PARAMETERS:
        raise FileError(
            f"This network has {len(network.parameters):,} weights and biases, and a worksheet "
            f"holds at most {MOST_PARAMETERS:,}. Use a smaller network."
        )
    has_blanks = version is Version.BLANKS
    narrator = Narrator(walk, DIGITS, lambda text: OPEN + ("" if has_blanks else text) + CLOSE)
    sections = []
    for place, stage in enumerate(walk.stages):
        report(place / len(walk.stages), walk.title(stage))
        page = narrator.page(stage)
        if has_blanks:  # the point on the curve and the line in bold would give answers away
            lines = [
                replace(each, total=each.total and stage.phase is not Phase.PREDICTION)
                for each in page.lines
            ]
            page = replace(page, point=None, lines=lines)
        sections.append(
            f"<section class={'back' if stage.backward else 'forward'}>"
            f"{_curve(*page.point) if page.point else ''}"
            f"<h2><span>{place + 1}</span>{escape(walk.title(stage))}</h2>"
            f"<p>{escape(page.sentence)}</p><p class=formula>{escape(page.formula)}</p>"
            f"{table_html(page) if page.lines else ''}</section>"
        )
    row = f"row {walk.row + 1:,}" if isinstance(walk.row, int) else "a typed row"
    return Template((FOLDER / "worksheet.html").read_text("utf-8")).substitute(
        title=escape(f"{walk.project.data.name or 'A network'}: {row}, step by step"),
        version=version.name.lower(),
        heading=HEADINGS[version],
        rules="" if version is Version.WORKED else _rules(walk),
        shape=layer_sizes(network.layers),
        epoch=f"{walk.project.run.epoch:,}",
        digits=DIGITS,
        forward=POSITIVE,
        back=NEGATIVE,
        diagram=markup(diagram(walk.project, caption=False)),
        sections=re.sub(f"{OPEN}([^<]*?){CLOSE}", r"<u>\1</u>", "\n".join(sections)),
    )


def _rules(walk: Walkthrough) -> str:
    used = dict.fromkeys(walk.project.network[each].activation for each in walk.order)
    lines = [Line([each.label, *RULES[each]]) for each in used if each in RULES]
    return table_html(Page("", "", ("activation", "value", "slope"), lines)) if lines else ""


def _curve(activation: Activation, total: float, value: float) -> str:
    from neuropad.engine.kernels.evaluate import activate  # loads Numba

    reach = max(4, 1.2 * abs(total))
    sums = np.linspace(-reach, reach, 121)
    values = activate(activation, sums)
    low, high = min(float(values.min()), 0), float(values.max())

    def at(x: float, y: float) -> str:
        return f"{70 + 64 * x / reach:.1f},{72 - 66 * (y - low) / (high - low):.1f}"

    return (
        f"<svg viewBox='0 0 140 92' role=img aria-label='{activation.label}'>"
        f"<path class=axis d='M{at(-reach, 0)}L{at(reach, 0)}M{at(0, low)}L{at(0, high)}'/>"
        f"<path class=curve fill=none stroke=gray d='M{'L'.join(map(at, sums, values))}'/>"
        f"<path class=point d='M{at(total, value)}h0'/>"
        f"<text x=70 y=89 text-anchor=middle font-size=11>"
        f"{number(total)} → {number(value)}</text></svg>"
    )
