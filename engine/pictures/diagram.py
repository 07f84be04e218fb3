"""The network as a picture for print, laid out as it is on the canvas."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.abbreviation import Abbreviator
from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.colours import INK, MUTED, NEGATIVE, PAPER, POSITIVE
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.base.formatting import counted, number
from neuropad.engine.network import layout
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.neuron import Kind
from neuropad.engine.network.scaling import UNSCALED
from neuropad.engine.pictures.fonts import width_of
from neuropad.engine.pictures.geometry import port_offset
from neuropad.engine.pictures.shapes import Box, Line, Picture, Shape, Text, line, one_line, tint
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


def diagram(
    project: Project, weights: Floats | None = None, reach: float = 0.0, caption: bool = True
) -> Picture:
    """With other `weights`, and `reach` as the weight that is drawn thickest, for a film."""
    network = project.network
    if not network.neurons:
        raise NetworkError("The canvas is empty, so there is nothing to draw. Add some neurons.")
    weights = project.weights if weights is None else weights
    reach = reach or reach_of(project)
    nodes = [_node(project, pile) for pile in layout.piles(network.neurons, project.positions)]
    boxes = [node.box for node in nodes]
    spread = max(np.ptp([b.x for b in boxes]) / 900, np.ptp([b.y for b in boxes]) / 640, 1)
    zoom = min(float(spread), 2.2)  # words keep their size a little when a large one is shrunk
    among = Abbreviator(_name(node.pile) for node in nodes)
    upper = [shape for node in nodes for shape in _neuron(project, node, weights, zoom, among)]

    spans = [_span(shape) for shape in upper if not isinstance(shape, Line)]
    left, right = min(s[0] for s in spans), max(s[1] for s in spans)
    top = min(box.y - box.height / 2 for box in boxes) - 24
    bottom = max(box.y + box.height / 2 for box in boxes) + 48
    footer = _footer(project, reach, caption)
    width = max(right - left, footer.width * zoom) + 2 * MARGIN
    body = Picture(0, 0, [*_connections(project, nodes, weights, reach, zoom), *upper])
    shapes = body.placed((width - left - right) / 2, MARGIN - top)
    shapes += footer.placed(MARGIN, MARGIN + bottom - top, zoom)
    height = bottom - top + footer.height * zoom + 1.6 * MARGIN
    return Picture(width, height, shapes, f"A neural network. {training_words(project)}")


def reach_of(project: Project) -> float:
    connections = project.weights[: len(project.network.connections)]
    return float(np.abs(connections).max(initial=0)) or 1.0


def _node(project: Project, pile: layout.Pile) -> _Node:
    first, (width, height) = pile[0], layout.extent(pile)
    radius = {Kind.INPUT: 6.0, Kind.HIDDEN: width / 2, Kind.OUTPUT: 16.0}[first.kind]
    edge = INK if any(neuron.id in project.network.live for neuron in pile) else FAINT
    x, y = project.positions[first.id]
    return _Node(
        pile, Box(x, y, width, height, radius if len(pile) == 1 else 8, "#f4f6f9", edge, 1.5)
    )


def _name(pile: layout.Pile) -> str:
    if len(pile) == 1:
        return pile[0].label
    columns = {each.feature.column if each.feature else each.label for each in pile}
    return columns.pop() if len(columns) == 1 else counted(len(columns), "column")


def _neuron(
    project: Project, node: _Node, weights: Floats, zoom: float, among: Abbreviator
) -> Iterator[Shape]:
    box, first, count = node.box, node.pile[0], len(node.pile)
    yield box
    activations = {"muted" if each.muted else each.activation.label for each in node.pile}
    activation = activations.pop() if len(activations) == 1 else "mixed"
    if first.kind is Kind.HIDDEN or count > 1:
        inside = [one_line(first.label, 14) if count == 1 else f"× {count:,}"]
    else:
        inside = []
    if first.kind is not Kind.INPUT or activation == "muted":
        inside.append(activation)
    for place, words in enumerate(inside):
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
        yield from _pill(box.x, box.y + box.height / 2 + 12, float(weights[place]))


def _pill(x: float, y: float, value: float, edge: str = "") -> list[Shape]:
    text = Text(x, y, number(round(value, 2), signed=True), 10.5)
    return [Box(x, y, width_of(text) + 10, 16, 8, PAPER, edge or _colour(value)), text]


def _connections(
    project: Project, nodes: list[_Node], weights: Floats, reach: float, zoom: float
) -> list[Shape]:
    network = project.network
    ports = {
        neuron.id: (n.box.x, n.box.y + port_offset(at, len(n.pile), n.box.height), n.box)
        for n in nodes
        for at, neuron in enumerate(n.pile)
    }
    depths = {neuron.id: depth for depth, layer in enumerate(network.layers) for neuron in layer}
    centres = np.array([(node.box.x, node.box.y) for node in nodes])
    count = len(network.connections)
    curves: list[Shape] = []
    numbers: list[Shape] = []
    for place in np.argsort(np.abs(weights[:count]))[-MOST_CONNECTIONS:].tolist():
        source, target = network.connections[place]
        (x0, y0, start), (x1, y1, end) = ports[source], ports[target]
        x0, x1 = x0 + start.width / 2, x1 - end.width / 2
        pull = max(abs(x1 - x0) * 0.45, 30)
        points = np.array([(x0, y0), (x0 + pull, y0), (x1 - pull, y1), (x1, y1)])
        if depths[target] - depths[source] > 1 and start is not end:
            points = _around(points, centres)
        curves.append(curve := _stroke(points, float(weights[place]), reach, zoom))
        if count <= MOST_NUMBERED:
            x, y = curve.traced[8]
            numbers += _pill(x, y, float(weights[place]), edge=PAPER)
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


def _stroke(points: Floats, weight: float, reach: float, zoom: float = 1.0) -> Line:
    share = min(abs(weight) / reach, 1)
    colour = tint(_colour(weight), 0.3 + 0.7 * share**0.6)
    return Line(points, colour, 0.8 + (THICKEST * zoom - 0.8) * share, curved=len(points) == 4)


def _footer(project: Project, reach: float, caption: bool) -> Picture:
    shapes: list[Shape] = [
        _stroke(line((30 * at, 8), (30 * at + 26, 8)).points, share * reach, reach)
        for at, share in enumerate((-1, -0.4, 0.02, 0.4, 1))
    ]
    labels = {13: number(-reach, 2), 73: "weight", 133: number(reach, 2, signed=True)}
    shapes += [Text(x, 26, words, 11, MUTED) for x, words in labels.items()]
    shapes += [Box(184, 8, 30, 13, 6.5, PAPER, MUTED), Text(184, 26, "bias", 11, MUTED)]
    network, width = project.network, 200.0
    sizes = counted(len(network.connections), "connection")
    if len(network.connections) > MOST_CONNECTIONS:
        sizes = f"the strongest {MOST_CONNECTIONS:,} of {sizes}"
    state = training_words(project)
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
