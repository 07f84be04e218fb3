"""What the user is looking at. Panels share it; it is neither saved nor undone."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace

from neuropad.engine.network.graph import Key
from neuropad.engine.project.problems import map_problem
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.slices import is_wide


@dataclass(frozen=True)
class Spotlight:
    """One row passing through the network, for the canvas to draw."""

    values: Mapping[int, float]  # shown inside these neurons, in place of their pictures
    neuron: int | None = None  # the one being worked out; the others are dimmed
    flows: Mapping[Key, float] = field(default_factory=dict)  # numbers travelling on connections
    backward: bool = False
    is_renewed: bool = False  # its maker keeps up with training, so new weights do not end it


@dataclass(frozen=True)
class ViewState:
    neurons: frozenset[int] = frozenset()  # selected
    connections: Set[Key] = frozenset()  # selected
    row: int | None = None  # the row of the table that was last clicked
    axes: tuple[str, ...] = ()  # the columns that surfaces are drawn over; () is automatic
    held: Mapping[str, object] = field(default_factory=dict)  # where other columns are held
    mapped: bool | None = None  # surfaces show the map, not a slice; None is automatic
    layer: int | None = None  # of the map; None is the one that the outputs read
    neuron_axes: tuple[int, ...] = ()  # the neurons that are the map's axes, if any
    spotlight: Spotlight | None = None
    original_units: bool = False  # weights are shown and typed in the table's own units

    def shows_map(self, project: Project) -> bool:
        """Left to itself, a surface is the map wherever a slice would have to hold columns."""
        wanted = is_wide(project) and not self.axes if self.mapped is None else self.mapped
        return wanted and not map_problem(project)

    def following(self, old: Project, new: Project) -> "ViewState":
        """Without anything that no longer exists, or no longer holds, in the new project."""
        view = self
        is_renewed = view.spotlight and view.spotlight.is_renewed
        if new.network is not old.network or (new.weights is not old.weights and not is_renewed):
            view = replace(view, spotlight=None) if view.spotlight else view
        if new.network is not old.network:
            was, now = old.network.by_id, new.network.by_id
            left = frozenset(each for each in view.neurons if each in now)
            # A network that is built anew gives the same ids to other neurons.
            is_anew = any(each in was and was[each].kind is not now[each].kind for each in left)
            is_anew = is_anew or new.data.task != old.data.task
            view = replace(
                view,
                neurons=frozenset() if is_anew else left,
                connections=frozenset(key for key in view.connections if key in new.network.index),
            )
            if not new.network.by_id.keys() >= set(view.neuron_axes):
                view = replace(view, neuron_axes=())
            if view.layer is not None and len(new.network.layers) != len(old.network.layers):
                view = replace(view, layer=None)
        if new.data.name != old.data.name:
            view = replace(view, mapped=None, layer=None, neuron_axes=())
        if new.data.columns != old.data.columns or new.data.name != old.data.name:
            view = replace(view, axes=(), held={})
        if len(new.data.table) != len(old.data.table) or new.data.name != old.data.name:
            view = replace(view, row=None)
        return view
