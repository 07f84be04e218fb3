"""The whole picture: what is painted over what, and what the pointer and the user's options add."""

from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass, field, replace
from textwrap import wrap

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import counted, number
from neuropad.engine.network.graph import BIAS, Key
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.mosaics import Raster
from neuropad.engine.network.naming import connection_name, shape_of, tie_words
from neuropad.engine.network.neuron import Kind
from neuropad.engine.pictures.wires import MOST_MARKED, Wires
from neuropad.engine.project.problems import Problem
from neuropad.engine.settings.glossary import define
from neuropad.gui.canvas import (
    captions,
    connections,
    dropout,
    members,
    mosaics,
    names,
    neurons,
    overlays,
    ties,
)
from neuropad.gui.canvas.cached_layer import CachedLayer
from neuropad.gui.canvas.connections import Strengths
from neuropad.gui.canvas.diagram import Diagram, Node
from neuropad.gui.canvas.paint_context import PaintContext, padded
from neuropad.gui.canvas.thumbnails import NeuronPictures
from neuropad.gui.jobs.refresher import Same

TOOLTIP_LETTERS = 36
MOST_IN_HUB = 200  # a larger selection brings nothing out


@dataclass(frozen=True)
class Hover:
    """What the pointer rests on."""

    neuron: int | None = None
    connection: Key | None = None
    port: bool = False  # the neuron's dot, which a tooltip would cover
    inside: frozenset[int] = frozenset()  # of a mosaic: one neuron, or those of a filter


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """Some neurons, their connections, and the neurons at the other ends of those."""

    wires: Wires
    hub: Set[int]
    places: Ints
    ids: Set[int]

    @classmethod
    def of(cls, diagram: Diagram, hub: Set[int]) -> "Neighbourhood":
        places, reached = connections.touching(diagram, hub), diagram.network.marking(hub)
        reached[diagram.keys[places]] = True
        return cls(diagram.wires, hub, places, set(np.flatnonzero(reached).tolist()))


def _is_one_at_rest(frame: PaintContext, near: Neighbourhood) -> bool:
    """Whether the hub is one neuron or category, which is not being moved."""
    diagram = frame.diagram
    first, *others = diagram.nodes_of(near.hub)
    is_still = diagram.positions is frame.project.positions
    return is_still and not others and not first.cells


@dataclass
class Scene:
    pictures: NeuronPictures
    labels: bool = False  # numbers on the connections
    gradients: bool = False  # in place of weights
    pointer: QPointF | None = None
    hover: Hover = field(default_factory=Hover)
    dwelling: bool = False  # the pointer has rested long enough for a tooltip
    progress: float = 1.0  # of the spotlight's travelling numbers
    problem: Problem | None = None
    pace: float | None = None
    _known: tuple[object, Strengths] | None = None
    _near: Neighbourhood | None = None
    _hairlines: CachedLayer = field(default_factory=CachedLayer)
    _neurons: CachedLayer = field(default_factory=CachedLayer)

    @property
    def is_behind(self) -> bool:
        """Whether another painting would show more, though nothing else has changed."""
        return self._neurons.is_behind or self._hairlines.is_behind

    def paint(self, frame: PaintContext, layers: list[list[int]]) -> Ints:
        """Returns the places of the connections that were drawn."""
        diagram, spotlight = frame.diagram, frame.view.spotlight
        self._hairlines.is_behind = False  # this frame may have none
        if frame.on_screen:
            overlays.paint_dots(frame)
        if not diagram.nodes and not frame.feedback.ghosts:
            overlays.paint_invitation(frame)
        hovered = diagram.node_of.get(self.hover.neuron or 0)
        if not (hovered and hovered.ids >= self.hover.inside):  # an edit has moved it from under us
            self.hover = replace(self.hover, inside=frozenset())
        frame.gradient = self._gradient(frame) if self.gradients else None
        strengths = self._strengths(frame)
        drawn, near = strengths.worth_drawing, self._neighbourhood(frame, hovered)
        focus = self._paint_connections(frame, strengths, drawn, near)

        if frame.feedback.lit is not None:
            frame.bright = {*frame.feedback.lit, *frame.feedback.aimed, *frame.feedback.sources}
        elif spotlight and spotlight.neuron is not None:
            frame.bright = {spotlight.neuron, *(end for key in spotlight.flows for end in key)}
        elif near:
            frame.bright = near.ids | frame.view.neurons
        if frame.bright is not None and diagram.mosaics and frame.feedback.lit is None:
            # The patch that a neuron sees must stay in sight.
            rasters = (pile for pile in diagram.mosaics if isinstance(pile, Raster))
            frame.bright = {*frame.bright, *(pile[0].id for pile in rasters)}

        def paint_neurons(frame: PaintContext) -> None:
            members.paint_frames(frame, self.pointer)
            neurons.paint(frame, self.pictures, hovered)
            names.paint_sought(frame)
            shown = captions.captions(diagram, frame.camera, layers, frame.area.right())
            captions.paint(frame, shown, self.pointer)

        self._neurons.paint(frame, (self.hover, self.pointer), paint_neurons)
        dropout.paint(frame, self.pace)
        if (pointed := self._pointed(frame)) and diagram.mosaics:
            mosaics.paint_patch(frame, pointed)
        if diagram.network.ties:
            ties.paint_marks(frame, drawn if len(diagram.wires.tied) <= MOST_MARKED else focus)
        if self.problem:
            overlays.paint_problem(frame, self.problem.neurons)
        elif len(drawn):
            connections.paint_legend(frame, strengths, len(drawn))
        if spotlight:
            overlays.paint_flows(frame, self.progress)
        if near and (self.labels or _is_one_at_rest(frame, near)):
            connections.paint_labels(frame, strengths, focus, near.hub)
        elif self.labels:
            connections.paint_labels(frame, strengths, focus)
        overlays.paint_feedback(frame)
        if self.dwelling:
            self._paint_tooltip(frame, hovered)
        return (
            np.union1d(drawn, focus) if near and len(drawn) < len(diagram.wires.places) else drawn
        )

    def _pointed(self, frame: PaintContext) -> int | None:
        """The one neuron that is under the pointer, being worked out, or selected."""
        hover, spotlight = self.hover, frame.view.spotlight
        alone = (node := frame.diagram.node_of.get(hover.neuron or 0)) and not node.is_fold
        ids = hover.inside or ({hover.neuron} if alone else None)
        ids = ids or ({spotlight.neuron} if spotlight and spotlight.neuron else frame.view.neurons)
        only = next(iter(ids)) if len(ids) == 1 else None
        return only if only in frame.diagram.node_of else None

    def _neighbourhood(self, frame: PaintContext, hovered: Node | None) -> Neighbourhood | None:
        """Of the neuron under the pointer, or else of the selection, unless more is going on."""
        hub = (self.hover.inside or hovered.ids) if hovered else frame.view.neurons
        near = self._near
        busy = frame.view.spotlight or frame.feedback.lit is not None or frame.feedback.ghosts
        if busy or not 0 < len(hub) <= MOST_IN_HUB:
            return None
        if not near or near.wires is not frame.diagram.wires or near.hub != hub:
            near = self._near = Neighbourhood.of(frame.diagram, hub)
        return near if len(near.places) else None

    def _gradient(self, frame: PaintContext) -> Floats | None:
        known = self.pictures.gradient
        same = known and known[0].parameters == frame.diagram.network.parameters
        return known[1] if known and same else None

    def _strengths(self, frame: PaintContext) -> Strengths:
        """Kept from one painting to the next, because finding the strongest reads them all."""
        wires, measured = frame.diagram.wires, self.pictures.bundles
        name, numbers = "weight", frame.project.weights
        bundles = measured[1] if measured and measured[0] is wires else None
        least = 1.0 if frame.diagram.curved else 0.1  # big layers have small weights
        if frame.gradient is not None:
            name, numbers, bundles, least = "gradient", frame.gradient, None, 1e-9
        elif bundles and len(wires.bundles) == len(wires.places):
            least = 0.01
        facts = (wires, Same(numbers), bundles)
        if not self._known or self._known[0] != facts:
            self._known = (facts, Strengths.of(name, wires, numbers, least, bundles))
        return self._known[1]

    def _paint_connections(
        self, frame: PaintContext, strengths: Strengths, drawn: Ints, near: Neighbourhood | None
    ) -> Ints:
        """Returns those that stand out: all, or the spotlit, or those of a neighbourhood."""
        network, spotlight = frame.diagram.network, frame.view.spotlight

        def places(keys: Iterable[Key]) -> Ints:
            found = network.parameters.places(connections.thinned(Keys.of(keys)))
            found = found[(found >= 0) & (found < len(network.connections))]
            return frame.diagram.wires.carrying(found)

        focus = drawn
        if spotlight and spotlight.neuron is not None:
            focus = places(spotlight.flows)
        elif near:
            focus = connections.strongest(strengths, near.places, connections.MOST_BROUGHT_OUT)
        if focus is not drawn:
            connections.paint(frame, strengths, np.setdiff1d(drawn, focus), dimmed=True)
        if frame.view.connections:
            connections.highlight(frame, places(frame.view.connections), frame.colours.selection)
        if network.ties and (frame.view.connections or self.hover.connection):
            meant = [self.hover.connection] if self.hover.connection else frame.view.connections
            connections.highlight(
                frame, ties.mates(frame.diagram, places(meant)), frame.colours.good
            )
        if self.hover.connection:
            connections.highlight(frame, places([self.hover.connection]), frame.colours.muted)
        hairlines = self._hairlines if focus is drawn else None
        connections.paint(frame, strengths, focus, hairlines=hairlines)
        connections.highlight(frame, frame.feedback.doomed, frame.colours.danger)
        return focus

    def _paint_tooltip(self, frame: PaintContext, hovered: Node | None) -> None:
        network = frame.diagram.network
        if hovered:
            large, picture = self.pictures.large, self.pictures.image_of(hovered.pile)
            if shown := self.pictures.curve_of(hovered.pile):
                picture = shown.enlarged(frame.colours)
            elif large and large[0] == self.hover.neuron and self._has_picture(hovered):
                picture = large[1]
            about = frame.camera.rect(hovered.rect)
            if frame.bright and hovered.kind is not Kind.HIDDEN:  # clear of its connections
                reach = frame.camera.rect(frame.diagram.box(frame.bright))
                about = QRectF(reach.left(), about.top(), reach.width(), about.height())
            overlays.paint_tooltip(frame, about, self.about(frame, hovered), picture)
        elif self.pointer and (key := self.hover.connection) and key in network.index:
            at = padded(QRectF(self.pointer, self.pointer), 2)
            overlays.paint_tooltip(frame, at, self.about_wire(frame, key), None)

    def _has_picture(self, node: Node) -> bool:
        return not node.is_fold or bool(self.hover.inside and node.kind is Kind.HIDDEN)

    def about_wire(self, frame: PaintContext, key: Key) -> list[str]:
        network, wires = frame.diagram.network, frame.diagram.wires
        place, gradient = network.index[key], self._gradient(frame)
        if place in wires.bundles:
            nodes = (frame.diagram.node_of[end] for end in key)
            ends = (
                node.label
                if node.is_member or isinstance(node.pile, Raster)
                else (f.column if (f := n.feature) else n.label)
                for node, n in zip(nodes, map(network.__getitem__, key), strict=True)
            )
            name = "influence" if frame.gradient is None else "gradient"
            if wires.is_pictured[wires.bundles.searchsorted(place)]:
                name = f"typical {self._strengths(frame).name}"
            return [
                " → ".join(ends),
                f"{name} {self._strengths(frame).written(place)}",
                f"{counted(len(wires.keys_of(place)), 'weight')} together",
            ]
        frozen = " (frozen)" * (key in network.frozen)
        lines = [
            connection_name(network, key),
            f"weight {number(frame.shown_weight(place), 4, signed=True)}{frozen}",
        ]
        if gradient is not None and np.isfinite(gradient[place]):
            scaled = " (scaled)" * frame.view.original_units
            lines.append(f"gradient {number(gradient[place], 3, signed=True)}{scaled}")
        return lines + wrap(tie_words(network, place), TOOLTIP_LETTERS)

    def about(self, frame: PaintContext, node: Node) -> list[str]:
        first, network = node.pile[0], frame.diagram.network
        if node.is_member:
            share = f"One of {len(network.members)} whose answers are averaged"
            return [node.label, shape_of(network, node.pile), share, "Double-click to open"]
        inside = self.hover.inside & node.ids
        if len(inside) > 1:
            return mosaics.about_filter(network, inside)
        first = network[min(inside)] if inside else first
        shown = self.pictures.curve_of(node.pile)
        curve = wrap(shown.curve.words, TOOLTIP_LETTERS) if shown else []
        if node.is_fold and not inside:
            ailments = Counter(filter(None, map(self.pictures.ailments.get, node.ids)))
            lines = [f"{count} {ailment}" for ailment, count in sorted(ailments.items())]
            if not node.cells:
                lines = curve or [counted(len(node.pile), "input neuron")]
            return [node.label, *lines, "Double-click to unfold"]
        lines = [first.label, *curve]
        if first.kind is not Kind.HIDDEN and not first.feature:
            lines.append("Stands for no column yet")
        if first.kind is not Kind.INPUT:
            place = network.index.get((BIAS, first.id))
            bias = (
                "no bias" if place is None else f"bias {number(frame.shown_weight(place), 3, True)}"
            )
            lines.append(f"{first.activation.label} · {bias}")
            if place is not None and frame.gradient is not None:
                lines.append(f"bias’s gradient {number(frame.shown_number(place), 3, True)}")
        if inside or first.cell:
            lit = self.pictures.lit(frame.project, frame.view.spotlight, frame.colours)
            value = (lit or self.pictures.tiles).value(first.id) if inside else None
            lines += mosaics.about_neuron(network, first, value)
        if ailment := self.pictures.ailments.get(first.id):
            lines += wrap(f"{ailment.capitalize()}. {define(ailment)}", TOOLTIP_LETTERS)
        if first.id not in network.live and not first.muted:
            lines.append("No path leads to an output")
        return lines
