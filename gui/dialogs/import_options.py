"""The form for correcting how a file is read."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.data.pixels import shape_of
from neuropad.engine.reading import Reading, ReadOptions
from neuropad.engine.reading.limits import MAX_ROWS
from neuropad.engine.reading.separators import ONE_COLUMN, SPACES
from neuropad.gui.kit.text import rich

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "mac_roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
}
SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Bar",
    SPACES: "Spaces",
    ONE_COLUMN: "None",
}
CHOICES: Mapping[str, tuple[str, Mapping[Any, str]]] = {
    "encoding": ("Encoding", ENCODINGS),
    "separator": ("Separator", SEPARATORS),
    "decimal": ("Numbers", {".": "1,234.5", ",": "1.234,5"}),
    "day_first": ("Dates", {True: "Day first", False: "Month first"}),
}
TIPS = {
    "encoding": "How the file stores its letters. Change it if they look wrong in the preview.",
    "separator": "The character that stands between one cell and the next.",
    "decimal": "Whether a point or a comma marks the decimals. It settles what 1,234 means.",
    "day_first": "Whether 01/02/2024 is in February (day first) or in January (month first).",
}
IMAGE_TIP = "If the numbers are pixels, row by row, type the picture’s size. If not, type none."
FEWEST_PIXELS = 9


def compact_box(name: str) -> QComboBox:
    """A drop-down list that long entries do not widen."""
    box = QComboBox(minimumContentsLength=12, maxVisibleItems=18)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(name)
    return box


class OptionsForm(QWidget):
    changed = Signal(str, object)  # a field of ReadOptions, and its new value
    image_typed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        self.sheet = compact_box("Sheet")
        self.sheet.textActivated.connect(self._choose_sheet)
        self._form.addRow("Sheet", self.sheet)
        self._form.setRowVisible(self.sheet, False)

        self.header = QSpinBox(maximum=MAX_ROWS, value=1, prefix="Row ")
        self.header.setSpecialValueText("None")
        self.header.setKeyboardTracking(False)
        self.header.setAccessibleName("Header")
        self.header.setToolTip(rich("The row that holds the columns’ names."))
        self.header.valueChanged.connect(lambda row: self.changed.emit("header", row))
        self._form.addRow("Header", self.header)

        self.boxes = {name: self._add_choice(name) for name in CHOICES}

        self.missing = QLineEdit(placeholderText="such as -200; 999")
        self.missing.setAccessibleName("Missing markers")
        self.missing.setToolTip(
            rich(
                "Cells that mean “no value”, with semicolons between them. Empty cells and "
                "the usual markers, such as ? and N/A, always do."
            )
        )
        self.missing.editingFinished.connect(self.commit)
        self._form.addRow("Missing", self.missing)

        self.image = QLineEdit()
        self.image.setObjectName("image size")
        self.image.setAccessibleName("Picture’s size")
        self.image.setToolTip(rich(IMAGE_TIP))
        self.image.editingFinished.connect(self.commit)
        self._form.addRow("Picture", self.image)
        self._form.setRowVisible(self.image, False)

    def show_image(self, columns: Sequence[Column]) -> None:
        """Only a table that is wide enough to hold a picture is asked about one."""
        pixels = [each.pixel for each in columns if each.pixel]
        found = "Auto: {} × {}".format(*shape_of(pixels)) if pixels else "none, or such as 28x28"
        self.image.setPlaceholderText(found)
        numbers = sum(each.kind is ColumnKind.NUMBER for each in columns)
        self._form.setRowVisible(self.image, numbers >= FEWEST_PIXELS or bool(self.image.text()))

    def commit(self) -> None:
        """Act on what has been typed but not yet entered."""
        if self.image.isModified():
            self.image.setModified(False)
            self.image_typed.emit(self.image.text().strip())
        if self.missing.isModified():
            self.missing.setModified(False)
            typed = self.missing.text().replace(", ", ";").split(";")
            self.changed.emit("missing", tuple(filter(None, map(str.strip, typed))))

    def show_found(self, reading: Reading, asked: ReadOptions) -> None:
        """Show what the reader settled on, and hide what does not apply to this file."""
        found = reading.found
        self.sheet.clear()
        self.sheet.addItems(reading.sheets)
        self.sheet.setCurrentText(found.sheet or "")
        with QSignalBlocker(self.header):
            self.header.setValue(found.header or 0)
        if not self.missing.isModified():
            self.missing.setText("; ".join(found.missing or ()))
        self._form.setRowVisible(self.sheet, len(reading.sheets) > 1)
        self._form.setRowVisible(self.header, found.header is not None)
        for name in ("encoding", "separator"):
            value = getattr(found, name)
            self._form.setRowVisible(self.boxes[name], value is not None)
            if value and getattr(asked, name) is None:
                words = CHOICES[name][1].get(re.sub("-(sig|le|be)$", "", value), value)
                self.boxes[name].setItemText(0, f"Auto: {words}")

    def _choose_sheet(self, name: str) -> None:
        self.changed.emit("header", None)
        self.changed.emit("sheet", name)

    def _add_choice(self, name: str) -> QComboBox:
        title, choices = CHOICES[name]
        box, values = compact_box(title), [None, *choices]
        box.addItems(["Auto", *choices.values()])
        box.setToolTip(rich(TIPS[name]))
        box.activated.connect(lambda place: self.changed.emit(name, values[place]))
        self._form.addRow(title, box)
        return box
