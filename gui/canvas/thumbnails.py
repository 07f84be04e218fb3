"""What the canvas shows inside its neurons, worked out off the UI thread."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from neuropad.engine.base.arrays import Floats, Pixels
from neuropad.engine.evaluation import health
from neuropad.engine.network.graph import Network
from neuropad.engine.network.layout import Pile, has_ramps, is_one_input
from neuropad.engine.network.mosaics import Mosaic, shows_weights
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.pictures.tile_values import WeightPictures
from neuropad.engine.pictures.wires import Bundles, Wires, influences
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import space_of
from neuropad.engine.surfaces.slices import (
    Grid,
    Slice,
    affordable_side,
    flat_slice,
    grid_values,
    is_wide,
)
from neuropad.engine.surfaces.surface import finite
from neuropad.gui.canvas.tile_images import TileImages, for_row, for_spotlight, weights_image
from neuropad.gui.jobs.refresher import Refresher, Same
from neuropad.gui.kit import theme
from neuropad.gui.plotting.shading import (
    class_inks,
    image_of,
    pixels_of,
    ramp,
    sign_stops,
    signed_share,
)
from neuropad.gui.session.document import FRAME_MS
from neuropad.gui.session.view_state import Spotlight, ViewState

if TYPE_CHECKING:
    from neuropad.gui.canvas.curves import CurvePicture

SMALL, LARGE = 36, 120  # pixels along a picture's side
MAX_PIXELS = 60_000  # in all the small pictures together
MAX_PICTURES = 1_000
SLICES_PER_SECOND, MAPS_PER_SECOND = 30, 6  # in training; a map costs far more


Images = Mapping[int, QImage]


class NeuronPictures(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.images: Images = {}  # by neuron id; square, top row first
        self.large: tuple[int, QImage] | None = None
        self.ailments: Mapping[int, str] = {}  # "dead" or "saturated"
        self.gradient: tuple[Network, Floats] | None = None  # ordered as that network's parameters
        self.bundles: tuple[Wires, Bundles] | None = None
        self.tiles = TileImages()
        self._mosaics: Sequence[Mosaic] = ()
        self._weight_pictures = WeightPictures(Network())
        self._lit: tuple[object, TileImages] = (None, self.tiles)
        self.own_curves: Mapping[int, CurvePicture] = {}
        self.learned_curves: Mapping[str, CurvePicture] = {}
        self._curved: object = None  # what the own curves were last asked for
        self._has_ramps = False
        self._bender = Refresher(self, partial(self._keep, "own_curves"), 2)
        self._follower = Refresher(self, partial(self._keep, "learned_curves"), 2)
        self._measurer = Refresher(self, partial(self._keep, "bundles"), 15)
        self._drawer = Refresher(self, partial(self._keep, "images"), SLICES_PER_SECOND)
        self._tiler = Refresher(self, partial(self._keep, "tiles"), 20)
        self._enlarger = Refresher(self, partial(self._keep, "large"), 30)
        self._doctor = Refresher(self, self._keep_ailments, 2)
        self._tracer = Refresher(self, partial(self._keep, "gradient"), 30)
        # In training the canvas is about to be painted anyway, so news waits for that frame.
        self._untold = QTimer(self, singleShot=True, interval=FRAME_MS + 4)
        self._untold.timeout.connect(self.changed)

    def follow(
        self,
        project: Project,
        view: ViewState,
        large: int | None,
        gradient: bool,
        mosaics: Sequence[Mosaic] = (),
    ) -> None:
        """Catch up with the project, before a paint. `large` is the neuron under the pointer."""
        self._untold.stop()
        colours, network = theme.current(), project.network
        mapped = is_wide(project) and view.shows_map(project)
        choices = (colours,) if mapped else (colours, view.axes, dict(view.held), view.row)
        if self._weight_pictures.network is not network:
            self._weight_pictures = WeightPictures(network)
        pictures, self._mosaics = self._weight_pictures, mosaics
        tiled = tuple((pile[0].id, len(pile)) for pile in mosaics)

        def of_values(neurons: Sequence[Neuron], side: int) -> Images:
            if not neurons:
                return {}
            if mapped:
                return over_map(project, neurons, colours)
            cut = flat_slice(project, view.axes, view.held, view.row)
            return over_slice(project, cut, neurons, side, colours)

        def draw(neurons: Sequence[Neuron], side: int) -> Images:
            ids = [n.id for n in neurons if shows_weights(network, n)]
            found = zip(ids, pictures.of_each(ids, project.weights), strict=True)
            images = {each: weights_image(signed, colours) for each, signed in found}
            bound = (n for n in neurons if n.feature or n.kind is Kind.HIDDEN)
            return {**images, **of_values([n for n in bound if n.id not in images], side)}

        def draw_untiled() -> Images:
            inside = {neuron.id for pile in mosaics for neuron in pile}
            shown = [neuron for neuron in network.neurons if neuron.id not in inside]
            return draw(shown if count <= MAX_PICTURES else (), side)

        count = len(network.neurons) - sum(map(len, mosaics))
        side = min(SMALL, int((MAX_PIXELS / max(count, 1)) ** 0.5))
        self._drawer.per_second = MAPS_PER_SECOND if mapped else SLICES_PER_SECOND
        self._drawer.refresh(project, (choices, tiled), draw_untiled)
        if mosaics:
            job = partial(for_row, project, mosaics, pictures, view.row, colours)
            self._tiler.refresh(project, (colours, view.row, tiled), job)
        self._follow_curves(project, colours)
        self._doctor.refresh(project, None, partial(health.ailments, project))
        if large is not None and large in network.by_id:
            self._enlarger.refresh(
                project,
                (choices, large),
                lambda: next(iter(draw([network[large]], LARGE).items()), None),
            )
        if gradient:
            self._tracer.refresh(project, None, partial(_gradient, project))

    def lit(
        self, project: Project, spotlight: Spotlight | None, colours: theme.Theme
    ) -> TileImages | None:
        """The pixels and feature maps of a row that is passing through, such as the pad's."""
        if spotlight is None:
            return None
        if (facts := (Same(spotlight), Same(self._mosaics), colours)) != self._lit[0]:
            self._lit = facts, for_spotlight(project, self._mosaics, spotlight.values, colours)
        return self._lit[1]

    def _follow_curves(self, project: Project, colours: theme.Theme) -> None:
        network, codings = project.network, project.data.encoding.codings
        if (facts := (Same(network), Same(project.data), colours)) != self._curved:
            self._has_ramps = has_ramps(network.inputs)
            self._curved, treatments = facts, (coding.treatment for coding in codings)
            if self.own_curves or any(each.span or each.effects for each in treatments):
                self._bender.refresh(project, colours, partial(_own_curves, project, colours))
        if self.learned_curves or self._has_ramps:
            self._follower.refresh(project, colours, partial(_learned_curves, project, colours))

    def curve_of(self, pile: Pile) -> "CurvePicture | None":
        """Of an input, or of a column's inputs together."""
        if not (pile[1:] and (feature := pile[0].feature)):
            return self.own_curves.get(pile[0].id)
        if is_one_input(pile):
            return self.learned_curves.get(feature.column)
        return None

    def image_of(self, pile: Pile) -> QImage | None:
        """A fold has one only if it has a curve."""
        if curve := self.curve_of(pile):
            return curve.image
        return None if pile[1:] else self.images.get(pile[0].id)

    def measure(self, project: Project, wires: Wires) -> None:
        """The influence of each bundle among these wires."""
        if len(wires.bundles):
            self._measurer.refresh(project, wires, lambda: (wires, influences(project, wires)))

    def _keep(self, name: str, result: object) -> None:
        setattr(self, name, result)
        if not self._untold.isActive():
            self._untold.start()

    def _keep_ailments(self, ailments: Mapping[int, str]) -> None:
        if ailments != self.ailments:
            self._keep("ailments", ailments)


def over_slice(
    project: Project, cut: Slice, neurons: Sequence[Neuron], side: int, colours: theme.Theme
) -> Images:
    """Each neuron's output over two columns, or as a filled curve over one."""
    network = project.network
    if not cut.axes:
        return {}
    grid = Grid(cut.limits, affordable_side(network, len(cut.axes), side), cut)
    with np.errstate(over="ignore", invalid="ignore"):
        seen = finite(project.predictor.neuron_values(grid_values(grid, network.input_features)))
    place = {neuron.id: place for place, neuron in enumerate(network.neurons)}
    seen = seen.T[[place[neuron.id] for neuron in neurons]].reshape(-1, *grid.shape)
    return _images(project, neurons, seen, 1.0, colours)


def over_map(project: Project, neurons: Sequence[Neuron], colours: theme.Theme) -> Images:
    """Each neuron's output for the rows in each part of the map. It fades where there are none."""
    # Start-up can skip these.
    from neuropad.engine.surfaces.neuron_maps import neuron_maps
    from neuropad.engine.surfaces.row_map import Viewpoint, map_of

    drawn = map_of(project.predictor, space_of(project.data), Viewpoint(), 2)
    return _images(project, neurons, *neuron_maps(drawn, neurons), colours)


def _images(
    project: Project,
    neurons: Sequence[Neuron],
    seen: Floats,
    strength: Floats | float,
    colours: theme.Theme,
) -> Images:
    # A curve with no limits is stretched to fill the colours, but a constant is not.
    flat = (seen * strength).reshape(len(seen), -1)
    varies = np.ptp(seen.reshape(len(seen), -1), axis=1) > 1e-9
    reach = np.where(varies, np.abs(flat).max(axis=1), 2.0)
    reach = np.where([each.activation.facts.bounds is None for each in neurons], reach, 1.0)
    pixels = _shaded((seen.T / reach).T * strength, sign_stops(colours))
    # Squashed outputs for several numbers share one scale, so their colours must too.
    as_any_neuron = len(project.data.encoding.targets) > 1
    for k, neuron in enumerate(neurons):
        if neuron.kind is Kind.OUTPUT and not (as_any_neuron and neuron.activation.facts.bounds):
            signed, stops = _answer(project, neuron, seen[k : k + 1], colours)
            pixels[k] = _shaded(signed * strength, stops)[0]
    return {neuron.id: image_of(each) for neuron, each in zip(neurons, pixels, strict=True)}


def _answer(
    project: Project, neuron: Neuron, given: Floats, colours: theme.Theme
) -> tuple[Floats, tuple[str, str, str]]:
    """An output from -1 to 1, and colours that match those of the surface."""
    encoding = project.data.encoding
    assert neuron.feature
    own = encoding.outputs.index(neuron.feature)
    if not encoding.classes:
        real = project.scaling.unscaled([neuron], given[..., None])[..., 0]
        return signed_share(real, space_of(project.data).shading_range(own)), sign_stops(colours)
    inks = class_inks(len(encoding.classes), colours)
    if len(inks) == 2:
        return 2 * given - 1, (inks[1 - own], colours.neutral, inks[own])
    return given, (colours.neutral, colours.neutral, inks[own])


def _shaded(signed: Floats, stops: tuple[str, str, str]) -> Pixels:
    if signed.ndim == 2:  # over one column, the room between the curve and 0 is filled
        side = signed.shape[1]
        heights, curve = np.linspace(-1.25, 1.25, side), signed[..., None].clip(-1.25, 1.25)
        inside = np.sign(heights) * (curve - heights) * side / 2.5 + 0.5
        signed = np.sign(heights) * inside.clip(0, 1)
    return pixels_of(ramp(signed, *stops))


def _own_curves(project: Project, colours: theme.Theme) -> Mapping[int, "CurvePicture"]:
    from neuropad.gui.canvas.curves import own_pictures  # start-up can skip it

    return own_pictures(project, colours)


def _learned_curves(project: Project, colours: theme.Theme) -> Mapping[str, "CurvePicture"]:
    from neuropad.gui.canvas.curves import learned_pictures

    return learned_pictures(project, colours)


def _gradient(project: Project) -> tuple[Network, Floats] | None:
    found = health.gradient(project)
    return None if found is None else (project.network, found)
