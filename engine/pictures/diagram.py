"""The network as a picture for print, laid out as it is on the canvas."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from neuropad.engine.base.abbreviation import Abbreviator
from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.colours import INK, MUTED, NEGATIVE, PAPER, POSITIVE
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.base.formatting import counted, number
from neuropad.engine.network import layout
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.mosaics import Mosaic, reads_pixels
from neuropad.engine.network.naming import shape_of, tie_name
from neuropad.engine.network.neuron import Kind
from neuropad.engine.network.scaling import UNSCALED
from neuropad.engine.network.ties import free_count
from neuropad.engine.pictures.fonts import width_of
from neuropad.engine.pictures.geometry import port_offset
from neuropad.engine.pictures.shapes import Box, Line, Picture, Shape, Text, line, one_line, tint
from neuropad.engine.pictures.tiles import tiled
from neuropad.engine.pictures.wires import MOST_MARKED, Wires, influences
from neuropad.engine.project.project import Project
from neuropad.engine.project.state import training_words

MOST_CONNECTIONS = 3_000  # of more, the strongest are drawn
MOST_NUMBERED = 12  # so few connections have their weights written on them
THICKEST = 6.0
MARGIN = 28.0
LONGEST_NAME = 34  # letters
FAINT = "#aab0bc"  # a neuron that has no say in the answers


@dataclass(frozen=True, eq=False)
class _Node:
    pile: layout.Pile
    box: Box


@dataclass(frozen=True, eq=False)
class _Strengths:
    """For each wire, its weight or its influence."""

    wires: Wires
    sizes: Floats
    signs: Floats

    @classmethod
    def of(cls, project: Project) -> "_Strengths":
        wires = Wires.of(project.network, layout.piles(project.network, project.positions))
        weights, bundles = project.weights[wires.places], influences(project, wires)
        sizes, signs = np.abs(weights), np.where(weights < 0, -1.0, 1.0)
        bundled = wires.places.searchsorted(wires.bundles)
        sizes[bundled], signs[bundled] = bundles.sizes, bundles.signs
        return cls(wires, sizes, signs)

    @property
    def reach(self) -> float:
        return float(self.sizes.max(initial=0)) or 1.0


def diagram(
    project: Project, weights: Floats | None = None, reach: float = 0.0, caption: bool = True
) -> Picture:
    """With other `weights`, and `reach` as the weight that is drawn thickest, for a film."""
    network = project.network
    if not network.neurons:
        raise NetworkError("The canvas is empty, so there is nothing to draw. Add some neurons.")
    project = project if weights is None else replace(project, weights=weights)
    nodes = [_node(project, pile) for pile in layout.piles(network, project.positions)]
    strengths = _Strengths.of(project)
    reach = reach or strengths.reach
    boxes = [node.box for node in nodes]
    spread = max(np.ptp([b.x for b in boxes]) / 900, np.ptp([b.y for b in boxes]) / 640, 1)
    zoom = min(float(spread), 2.2)  # words keep their size a little when a large one is shrunk
    among = Abbreviator(_name(node.pile) for node in nodes)
    upper = [shape for node in nodes for shape in _neuron(project, node, zoom, among)]
    upper += tiled(project, [node.pile for node in nodes], zoom)

    spans = [_span(shape) for shape in upper if not isinstance(shape, Line)]
    left, right = min(s[0] for s in spans), max(s[1] for s in spans)
    top = min(box.y - box.height / 2 for box in boxes) - 24
    bottom = max(box.y + box.height / 2 for box in boxes) + 48
    footer = _footer(project, strengths, reach, caption)
    width = max(right - left, footer.width * zoom) + 2 * MARGIN
    body = Picture(0, 0, [*_connections(nodes, strengths, reach, zoom), *upper])
    shapes = body.placed((width - left - right) / 2, MARGIN - top)
    shapes += footer.placed(MARGIN, MARGIN + bottom - top, zoom)
    height = bottom - top + footer.height * zoom + 1.6 * MARGIN
    return Picture(width, height, shapes, f"A neural network. {training_words(project)}")


def reach_of(project: Project) -> float:
    return _Strengths.of(project).reach


def _node(project: Project, pile: layout.Pile) -> _Node:
    first, (width, height) = pile[0], layout.extent(pile)
    radius = {Kind.INPUT: 6.0, Kind.HIDDEN: width / 2, Kind.OUTPUT: 16.0}[first.kind]
    edge = INK if any(neuron.id in project.network.live for neuron in pile) else FAINT
    x, y = project.positions[first.id]
    radius = 8 if pile[1:] or isinstance(pile, layout.ClosedMember) else radius
    return _Node(pile, Box(x, y, width, height, radius, "#f4f6f9", edge, 1.5))


def _name(pile: layout.Pile) -> str:
    if len(pile) == 1:
        return pile[0].label
    columns = {each.feature.column if each.feature else each.label for each in pile}
    return columns.pop() if len(columns) == 1 else counted(len(columns), "column")


def _neuron(project: Project, node: _Node, zoom: float, among: Abbreviator) -> Iterator[Shape]:
    box, first, count = node.box, node.pile[0], len(node.pile)
    yield box
    if isinstance(node.pile, Mosaic):
        return
    if isinstance(node.pile, layout.ClosedMember):
        yield Text(box.x, box.y - 10, one_line(first.member, 20), 17, box.edge, bold=True)
        yield Text(box.x, box.y + 12, one_line(shape_of(project.network, node.pile), 26), 14, MUTED)
        return
    activations = {"muted" if each.muted else each.activation.label for each in node.pile}
    activation = activations.pop() if len(activations) == 1 else "mixed"
    if first.kind is Kind.HIDDEN or (count > 1 and not layout.is_one_input(node.pile)):
        shown = len(layout.by_column(node.pile)) if layout.grid(node.pile) else count
        inside = [one_line(first.label, 14) if count == 1 else f"× {shown:,}"]
    else:
        inside = []
    if first.kind is not Kind.INPUT or activation == "muted":
        inside.append(activation)
    is_pictured = count == 1 and reads_pixels(project.network, first)
    for place, words in enumerate([] if is_pictured else inside):
        y = box.y + 14 * (zoom if count > 1 else 1) * (place - (len(inside) - 1) / 2)
        is_name = words != activation
        size = (12 if is_name else 10.5) * (zoom if count > 1 else 1)
        size *= min(1, (box.width - 8) / width_of(Text(0, 0, words or "?", size, bold=is_name)))
        yield Text(box.x, y, words, size, box.edge if is_name else MUTED, bold=is_name)

    if first.kind is not Kind.HIDDEN:
        name = among.fitted(_name(node.pile), lambda text: len(text) <= LONGEST_NAME)
        words, gap = one_line(name, LONGEST_NAME), box.width / 2 + 10
        if first.kind is Kind.INPUT:
            yield Text(box.x - gap, box.y, words, 14 * zoom, box.edge, "end")
        else:
            yield Text(box.x + gap, box.y, words, 14 * zoom, box.edge, "start", bold=True)
    if count == 1 and (place := project.network.index.get((BIAS, first.id), -1)) >= 0:
        yield from _pill(box.x, box.y + box.height / 2 + 12, float(project.weights[place]))


def _pill(x: float, y: float, value: float, edge: str = "") -> list[Shape]:
    text = Text(x, y, number(round(value, 2), signed=True), 10.5)
    return [Box(x, y, width_of(text) + 10, 16, 8, PAPER, edge or _colour(value)), text]


def _connections(
    nodes: list[_Node], strengths: _Strengths, reach: float, zoom: float
) -> list[Shape]:
    wires, network = strengths.wires, strengths.wires.network
    ports = {}
    for node in nodes:
        box, own = node.box, [n.id for n in node.pile if wires.ports[n.id] == n.id]
        for at, each in enumerate(own):
            ports[each] = (box.x, box.y + port_offset(at, len(own), box.height), box)
    centres = np.array([(node.box.x, node.box.y) for node in nodes])
    curves: list[Shape] = []
    numbers: list[Shape] = []
    marked = set(wires.tied.tolist()) if len(wires.tied) <= MOST_MARKED else set()
    for wire in np.argsort(strengths.sizes)[-MOST_CONNECTIONS:].tolist():
        source, target = wires.ports[network.ends[wires.places[wire]]].tolist()
        (x0, y0, start), (x1, y1, end) = ports[source], ports[target]
        x0, x1 = x0 + start.width / 2, x1 - end.width / 2
        pull = max(abs(x1 - x0) * 0.45, 30)
        points = np.array([(x0, y0), (x0 + pull, y0), (x1 - pull, y1), (x1, y1)])
        if network.depths[target] - network.depths[source] > 1 and start is not end:
            points = _around(points, centres)
        size, sign = float(strengths.sizes[wire]), float(strengths.signs[wire])
        curves.append(curve := _stroke(points, size / reach, sign, zoom))
        if len(wires.places) <= MOST_NUMBERED and sign:
            x, y = curve.traced[8]
            numbers += _pill(x, y, sign * size, edge=PAPER)
        if (place := int(wires.places[wire])) in marked:
            x, y = curve.traced[15]
            text = Text(x, y, f"= {tie_name(network, place)}", 10.5, PAPER)
            numbers += [Box(x, y, width_of(text) + 10, 16, 8, INK), text]
    return curves + numbers


def _around(points: Floats, centres: Floats) -> Floats:
    """A skip link bent as little as keeps it clear of neurons, which it would seem to feed."""
    between = centres[(centres[:, 0] > points[0, 0]) & (centres[:, 0] < points[3, 0])]
    for bend in (0, -60, 60, -110, 110) if 0 < len(between) < 60 else ():
        bent: Floats = points + np.array([(0, 0), (0, bend), (0, bend), (0, 0)])
        gaps = np.abs(Line(bent, "", curved=True).traced[:, None] - between).max(axis=2)
        if gaps.min() > layout.NEURON_SIZE / 2 + 4:
            return bent
    return points


def _stroke(points: Floats, share: float, sign: float, zoom: float = 1.0) -> Line:
    share = min(share, 1)
    colour = tint(_colour(sign) if sign else MUTED, 0.3 + 0.7 * share**0.6)
    return Line(points, colour, 0.8 + (THICKEST * zoom - 0.8) * share, curved=len(points) == 4)


def _footer(project: Project, strengths: _Strengths, reach: float, caption: bool) -> Picture:
    shapes: list[Shape] = [
        _stroke(line((30 * at, 8), (30 * at + 26, 8)).points, abs(share), share)
        for at, share in enumerate((-1, -0.4, 0.02, 0.4, 1))
    ]
    wires = strengths.wires
    labels = {13: number(-reach, 2), 73: wires.name, 133: number(reach, 2, signed=True)}
    shapes += [Text(x, 26, words, 11, MUTED) for x, words in labels.items()]
    shapes += [Box(184, 8, 30, 13, 6.5, PAPER, MUTED), Text(184, 26, "bias", 11, MUTED)]
    network, width = project.network, 200.0
    sizes = counted(len(network.connections), "connection")
    if len(wires.bundles):
        sizes += f" on {counted(len(wires.places), 'wire')}. Grey ones push both ways"
        sizes += f", and the strongest {MOST_CONNECTIONS:,} are drawn" * (
            len(wires.places) > MOST_CONNECTIONS
        )
    elif len(network.connections) > MOST_CONNECTIONS:
        sizes = f"the strongest {MOST_CONNECTIONS:,} of {sizes}"
    state = training_words(project)
    if network.ties:
        state += f" With its ties it learns {counted(free_count(network), 'number')}."
    if any(each != UNSCALED for each in project.scaling.by_neuron.values()):
        state += " The weights apply to scaled numbers."
    notes = (state, f"{counted(len(network.neurons), 'neuron')}, {sizes}")
    for place, words in enumerate(notes if caption else ()):
        shapes.append(text := Text(232, 8 + 18 * place, words, 11, MUTED, "start"))
        width = max(width, text.x + width_of(text))
    return Picture(width, 34, shapes)


def _span(shape: Box | Text) -> tuple[float, float]:
    if isinstance(shape, Box):
        return shape.x - shape.width / 2, shape.x + shape.width / 2
    width = 1.08 * width_of(shape)  # a viewer of SVG may use a wider font
    left = shape.left(width)
    return left, left + width


def _colour(weight: float) -> str:
    return NEGATIVE if weight < 0 else POSITIVE
