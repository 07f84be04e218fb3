"""Drawing another sample of made-up data."""

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from neuropad.engine.data.synthetic import USUAL_NOISE
from neuropad.engine.project.builtin import example_name, with_sample
from neuropad.gui.session.document import Document

MAX_ROWS = 500_000


def resample(document: Document, parent: QWidget) -> None:
    """Open a dialog whose changes show at once, and make one undo step."""
    shape = example_name(document.project)
    assert shape
    dialog = QDialog(parent)
    dialog.setWindowTitle(document.project.data.name)
    rows = QSpinBox(minimum=10, maximum=MAX_ROWS, singleStep=50)
    rows.setValue(len(document.project.data.table))
    last_noise, last_seed = document.project.data.sampled or (USUAL_NOISE, 0)
    noise = QDoubleSpinBox(maximum=2, singleStep=0.05, value=last_noise)
    seed = QSpinBox(maximum=999_999, value=last_seed)
    form = QFormLayout(dialog)
    gesture = object()

    def draw() -> None:
        chosen = (shape, rows.value(), noise.value(), seed.value())
        document.edit("Change data", lambda p: with_sample(p, *chosen), gesture, play=True)

    fields: dict[str, QSpinBox | QDoubleSpinBox] = {"Rows": rows, "Noise": noise, "Seed": seed}
    for name, field in fields.items():
        field.setKeyboardTracking(False)
        field.setAccessibleName(name)
        field.valueChanged.connect(draw)
        form.addRow(name, field)
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    form.addRow(close)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
