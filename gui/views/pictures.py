"""To be written by views."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from neuropad.engine.arrays import Floats
from neuropad.engine.network.graph import Network
from neuropad.engine.project import Project
from neuropad.gui.view import View


class NeuronPictures(QObject):
    """What the canvas shows inside its neurons, worked out off the UI thread."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.images: Mapping[int, QImage] = {}  # by neuron id; square, top row first
        self.large: tuple[int, QImage] | None = None
        self.ailments: Mapping[int, str] = {}  # "dead" or "saturated"
        self.gradient: tuple[Network, Floats] | None = None  # ordered as that network's parameters

    def follow(self, project: Project, view: View, large: int | None, gradient: bool) -> None:
        """Catch up with the project. `large` is the neuron under the pointer."""
