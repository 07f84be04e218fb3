"""Edits that only move neurons: tidying, aligning, folding and finding room for new ones."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

import numpy as np

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.network import layout
from neuropad.engine.network.graph import Network
from neuropad.engine.network.layout import COLUMN_GAP, ROW_GAP, Pile, Point, Positions
from neuropad.engine.network.mosaics import Raster
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.network.pixels import HOLE
from neuropad.engine.project.problems import columns_on_canvas
from neuropad.engine.project.project import Project

TALLEST_IN_MEMBER = 8  # neurons, since the other members need their room too


def piles_of(project: Project, ids: Iterable[int]) -> list[Pile]:
    neurons = [project.network[each] for each in sorted(ids)]
    return layout.piles(project.network, project.positions, neurons)


def shifted(positions: Positions, ids: Iterable[int], by: Point) -> dict[int, Point]:
    return {each: (positions[each][0] + by[0], positions[each][1] + by[1]) for each in ids}


def tidied(project: Project) -> Project:
    """One column for each layer, keeping the folds and, unless wires would cross, the order."""
    network = project.network
    if network.members:
        return _in_bands(project, {})
    layers = [[neuron.id for neuron in layer] for layer in network.layers]
    if not all(network.sources[neuron.id] for neuron in network.hidden):
        layers = columns_on_canvas(project)  # the wiring does not yet say what comes after what
    columns: list[list[Pile]] = []
    heights: dict[int, float] = {}

    def height_of_sources(pile: Pile) -> float:
        fed_from = [heights.get(s, 0.0) for neuron in pile for s in network.sources[neuron.id]]
        return round(sum(fed_from) / max(len(fed_from), 1), 6)

    for layer in layers:
        piles = piles_of(project, layer)
        columns.append(sorted(piles, key=height_of_sources) if len(piles) > 1 else piles)
        heights |= {each: y for each, (_, y) in layout.stack(columns[-1], 0).items()}
    return _moved(project, layout.side_by_side(columns))


def _in_bands(project: Project, changed: Mapping[str, Sequence[Pile]]) -> Project:
    """A tidy ensemble, in which the `changed` members have other piles."""
    network, bands = project.network, dict[str, list[Pile]]()
    for pile in layout.piles(network, project.positions, network.hidden):
        bands.setdefault(pile[0].member, []).append(pile)

    def columns(piles: Sequence[Pile]) -> list[list[Pile]]:
        depths = [network.depths[pile[0].id] for pile in piles]
        pairs = list(zip(piles, depths, strict=True))
        return [[pile for pile, its in pairs if its == depth] for depth in sorted(set(depths))]

    members = [columns(piles) for piles in {**bands, **changed}.values()]
    inputs, outputs = (
        layout.piles(network, project.positions, network.layers[end]) for end in (0, -1)
    )
    return _moved(project, layout.in_bands(inputs, members, outputs))


def _opened(network: Network, member: Pile) -> list[Pile]:
    """A tall layer becomes a block, or two blocks if one would leave the member closed."""
    piles: list[Pile] = []
    for whole in network.layers:
        layer = tuple(neuron for neuron in whole if neuron.member == member[0].member)
        piles += [layer] if len(layer) > TALLEST_IN_MEMBER else [(neuron,) for neuron in layer]
    half = (len(member) + 1) // 2
    return piles if piles[1:] or not member[1:] else [member[:half], member[half:]]


def aligned(project: Project, ids: Collection[int], axis: int) -> Project:
    """In one column (axis 0) or one row (axis 1), evenly spaced and never overlapping."""
    along, positions = 1 - axis, project.positions
    piles = sorted(piles_of(project, ids), key=lambda pile: positions[pile[0].id][along])
    if len(piles) < 2:
        raise NetworkError("Select two or more neurons to align.")
    spots = [positions[pile[0].id] for pile in piles]
    middle = layout.centre(spots)
    least = max(layout.extent(pile)[along] for pile in piles) + ROW_GAP - layout.NEURON_SIZE
    half = max(spots[-1][along] - spots[0][along], least * (len(piles) - 1)) / 2
    steps = (middle[along] + np.linspace(-half, half, len(piles))).tolist()
    return _moved(
        project,
        {
            neuron.id: (step, middle[1]) if axis else (middle[0], step)
            for pile, step in zip(piles, steps, strict=True)
            for neuron in pile
        },
    )


def folded(project: Project, ids: Collection[int]) -> Project:
    """With the neurons of each layer as one block. One alone takes its category or its layer.

    Any neuron of an ensemble's member closes that member.
    """
    network = project.network
    if names := {network[each].member for each in ids} - {""}:
        closed = {name: [layout.ClosedMember(network.members[name])] for name in names}
        project, ids = _in_bands(project, closed), [i for i in ids if not network[i].member]
    was_tidy = tidied(project) is project
    for column in columns_on_canvas(project):
        chosen = [each for each in column if each in ids]
        if len(chosen) == 1:
            groups = layout.by_column(project.network[each] for each in column)
            group = next([n.id for n in g] for g in groups if project.network[chosen[0]] in g)
            chosen = group if len(group) > 1 else column
        if len(chosen) > 1:
            together = project.moved(dict.fromkeys(chosen, project.positions[chosen[0]]))
            piles = piles_of(together, column)
            project = project.moved(layout.restacked(piles, column, project.positions))
    return tidied(project) if was_tidy else project


def unfolded(project: Project, ids: Collection[int]) -> Project:
    """With these folds opened: a block of inputs into its columns, a member of an ensemble into
    its layers, a filter layer into its filters, and anything else into neurons."""
    network = project.network
    opened = {
        pile[0].member: _opened(network, pile)
        for pile in layout.piles(network, project.positions, network.hidden)
        if isinstance(pile, layout.ClosedMember) and pile[0].id in ids
    }
    if opened:
        project = _in_bands(project, {name: piles for name, piles in opened.items() if piles[1:]})
        ids = [each for each in ids if network[each].member not in opened]
    was_tidy = tidied(project) is project
    for column in columns_on_canvas(project):
        before, after = piles_of(project, column), []
        for pile in before:
            if pile[0].id not in ids:
                after.append(pile)
            elif isinstance(pile, Raster) and len(pile.maps) > 1:
                maps = (piles_of(project, ids[ids != HOLE].tolist()) for ids in pile.maps)
                after += chain.from_iterable(maps)
            else:
                after += layout.by_column(pile) if layout.grid(pile) else [(n,) for n in pile]
        if len(after) > len(before):
            project = project.moved(layout.restacked(after, column, project.positions))
    return tidied(project) if was_tidy else project


def widened(before: Project, after: Project, x: float) -> Project:
    """`after`, spread sideways about `x` in step with its height, so that it keeps its shape."""
    (_, was), (width, height) = (
        np.ptp(list(each.positions.values()), axis=0).tolist() for each in (before, after)
    )
    factor = min((height + ROW_GAP) / (was + ROW_GAP), layout.ASPECT * height / max(width, 1))
    if factor <= 1:
        return after
    return after.moved(
        {each: (x + (a - x) * factor, b) for each, (a, b) in after.positions.items()}
    )


def joining(project: Project, layer: Sequence[int], new: Sequence[Neuron]) -> Positions:
    """Positions for a layer with `new` neurons at its foot, or in its block if it is one."""
    piles = piles_of(project, layer)
    everyone = (*(neuron for pile in piles for neuron in pile), *new)
    arrivals = layout.usual_piles(new)
    limit = layout.TALLEST[new[0].kind]
    if any(isinstance(pile, Raster) for pile in piles):  # only a pixel can join the picture
        return layout.restacked(layout.usual_piles(everyone), layer, project.positions)
    if (len(piles) == 1 and layout.grid(piles[0])) or len(piles) <= limit < len(piles + arrivals):
        piles, arrivals = [], [everyone]
    return layout.restacked(piles + arrivals, layer, project.positions)


def new_column(project: Project, new: Sequence[Neuron]) -> dict[int, Point]:
    """Positions for a first input or output layer, or for a hidden layer before the outputs."""
    kind, positions = new[0].kind, project.positions
    middle = layout.centre(positions.values())[1] if positions else 0.0
    xs = {k: [positions[n.id][0] for n in project.network.neurons if n.kind is k] for k in Kind}
    before, outputs = xs[Kind.INPUT] + xs[Kind.HIDDEN], xs[Kind.OUTPUT]
    room = COLUMN_GAP * (1 if xs[Kind.HIDDEN] or kind is Kind.HIDDEN else 2)
    if kind is Kind.INPUT:
        x = min(xs[Kind.HIDDEN] + outputs, default=room) - room
    else:
        x = max(before, default=min(outputs, default=2 * room) - 2 * room) + room
    placed = layout.stack(layout.usual_piles(new), x, middle)
    if kind is Kind.HIDDEN and outputs and min(outputs) < x + COLUMN_GAP:
        ids = (neuron.id for neuron in project.network.layers[-1])
        placed |= shifted(positions, ids, (x + COLUMN_GAP - min(outputs), 0))
    return placed


def _moved(project: Project, positions: Positions) -> Project:
    unchanged = all(project.positions[each] == point for each, point in positions.items())
    return project if unchanged else project.moved(positions)
