"""Painting and erasing points on the 2D view. A stroke is one undo step."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QMenu

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.surfaces.axes import space_of
from neuropad.engine.surfaces.paint_rows import erased, painted, refusal
from neuropad.engine.surfaces.slices import Grid
from neuropad.engine.surfaces.surface import Surface, rows_only
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import add_choices, menu_button
from neuropad.gui.panels.surfaces.layout_2d import Flat, flatten
from neuropad.gui.panels.surfaces.points import Look
from neuropad.gui.plotting.plot_area import PlotArea
from neuropad.gui.plotting.shading import class_inks
from neuropad.gui.session.document import Document

Paint = float | Literal["height", "erase"] | None  # a class's position, or a target's value
SPACING = 9.0  # pixels between the dabs of a stroke
SPRAY = 4.0
RUBBER = 13.0


class Brush:
    def __init__(self, document: Document, area: PlotArea) -> None:
        self._document, self._area = document, area
        self.flat: Flat | None = None  # what is being painted on
        self.paint: Paint = None
        tip = "Add or erase points with the mouse, also while training"
        self.button = menu_button("Paint", "paint points", tip, self._fill)
        self.button.setCheckable(True)
        self._stroke = object()
        self._last = np.zeros(2)
        self._random = np.random.default_rng(0)

    def follow(self, flat: Flat) -> None:
        """The brush is put down when its paint would mean something else."""
        if self.paint is not None and self.flat and _subject(flat) != _subject(self.flat):
            self.choose(None)
        self.flat = flat

    def choose(self, paint: Paint) -> None:
        self.paint = paint
        self.button.setChecked(paint is not None)
        self.button.setText("Erase" if paint == "erase" else "Paint")
        self._area.take_drags(None if paint is None else self.dab)

    def dab(self, pixel: Floats, first: bool) -> None:
        if first:
            self._stroke = object()
        elif np.linalg.norm(pixel - self._last) < SPACING:
            return
        self._last, flat, paint = pixel, self.flat, self.paint
        if not flat or paint is None or not self._area.rect().contains(*pixel.tolist()):
            return
        cut, document = flat.surface.slice, self._document
        if not cut or cut.space.data.columns != document.project.data.columns:
            return  # the picture is still of another table
        if cut.held:  # new rows must not change which columns are the most informative
            document.look(axes=document.view.axes or tuple(axis.name for axis in cut.axes))
        if paint == "erase":
            self._erase(flat, pixel)
            return
        places = self._area.to_places(pixel + self._random.normal(0, SPRAY * (not first), (1, 2)))
        value = float(places[0, 1]) if paint == "height" else paint
        add = partial(
            painted,
            cut=cut,
            places=places[:, : len(cut.axes)],
            target=flat.surface.target,
            value=value,
        )
        document.edit("Paint points", add, self._stroke)

    def _erase(self, flat: Flat, pixel: Floats) -> None:
        # The picture may be a frame behind the table, so its points are laid out afresh.
        grid, project = flat.surface.grid, self._document.project
        assert isinstance(grid, Grid)
        cut = replace(grid.slice, space=space_of(project.data))
        surface = rows_only(project.predictor, replace(grid, slice=cut), flat.surface.target)
        pixels = self._area.to_pixels(flatten(surface, Look(theme.current())).places)
        rows = surface.points.rows[np.linalg.norm(pixels - pixel, axis=1) <= RUBBER]
        self._document.edit("Erase points", partial(erased, rows=rows), self._stroke)

    def _fill(self, menu: QMenu) -> None:
        reason = refusal(self._document.project)
        if self.flat and not reason and not self.flat.surface.slice:
            to_slice = partial(self._document.look, mapped=False)
            menu.addAction("Rows are painted on the slice: show it", to_slice)
        elif self.flat and not reason:
            surface = self.flat.surface
            add_choices(menu, _paints(surface), self.paint, self.choose)
            inks = class_inks(len(surface.classes), theme.current())
            for action, ink in zip(menu.actions(), inks, strict=False):
                swatch = QPixmap(12, 12)
                swatch.fill(QColor(ink))
                action.setIcon(QIcon(swatch))
                if action.isChecked():  # its icon hides the tick, so it is written in bold
                    menu.setDefaultAction(action)
            menu.addSeparator()
            rubber: dict[Paint, str] = {"erase": "Erase points"}
            add_choices(menu, rubber, self.paint, self.choose)
        else:
            menu.addAction(reason or "There is no surface to paint on yet.").setEnabled(False)
        if self.paint is not None:
            menu.addAction("Stop painting", partial(self.choose, None))


def _paints(surface: Surface) -> dict[Paint, str]:
    if surface.classes:
        return {float(place): name for place, name in enumerate(surface.classes)}
    if len(surface.axes) == 1:
        return {"height": "Add points"}
    values = np.linspace(*surface.target_range, 5)[::-1].tolist()
    return {value: f"{surface.target_name} = {number(value)}" for value in values}


def _subject(flat: Flat) -> object:
    surface = flat.surface
    data = surface.space.data
    return data.name, surface.target_name, surface.classes, len(surface.axes), not surface.slice
