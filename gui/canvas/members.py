"""The members of an ensemble: a closed one's name, and the frame around an open one."""

from PySide6.QtCore import QPointF, QRectF

from neuropad.engine.network.naming import shape_of
from neuropad.gui.canvas.camera import Camera
from neuropad.gui.canvas.diagram import Diagram, Node
from neuropad.gui.canvas.paint_context import PaintContext, font, tint
from neuropad.gui.kit import theme

TAB_TYPE = 11
SMALLEST_TYPE, LARGEST_TYPE = 8, 13


def paint_name(frame: PaintContext, node: Node, rect: QRectF) -> None:
    """With its shape underneath, if there is the height."""
    colours, shape = frame.colours, shape_of(frame.diagram.network, node.pile)
    height = rect.height() / colours.scale
    fitting = 12 * (rect.width() - 6) / font(12, True)[1].horizontalAdvance(node.label)
    if (size := min(0.7 * height, fitting, LARGEST_TYPE)) < SMALLEST_TYPE:
        return
    lift = colours.px(6.5) if height >= 30 else 0
    frame.write(rect.translated(0, -lift), node.label, size, bold=True)
    if lift:
        frame.write(rect.adjusted(2, 0, -2, 0).translated(0, lift), shape, 10.5, colours.muted)


def paint_frames(frame: PaintContext, pointer: QPointF | None) -> None:
    colours = frame.colours
    for name, (around, tab) in _frames(frame.diagram, frame.camera).items():
        frame.style(colours.muted, 1, tint(colours.muted, 0.06))
        frame.painter.drawRoundedRect(around, 8, 8)
        is_hovered = pointer is not None and tab.contains(pointer)
        frame.tag(tab, _tab_text(name), colours.link if is_hovered else colours.muted, TAB_TYPE)


def tab_at(diagram: Diagram, camera: Camera, pixel: QPointF) -> str | None:
    """The open member whose tab, which closes it, lies here."""
    frames = _frames(diagram, camera).items()
    return next((name for name, (_, tab) in frames if tab.contains(pixel)), None)


def _frames(diagram: Diagram, camera: Camera) -> dict[str, tuple[QRectF, QRectF]]:
    """On the screen, each open member's frame and the tab on its top edge."""
    px, found = theme.current().px, {}
    for name, neurons in diagram.network.members.items():
        if not diagram.node_of[neurons[0].id].is_member:
            box = camera.rect(diagram.box([neuron.id for neuron in neurons]))
            around = box.adjusted(-px(34), -px(11), px(34), px(19))
            width = font(TAB_TYPE)[1].horizontalAdvance(_tab_text(name)) + px(14)
            tab = QRectF(around.center().x() - width / 2, around.top() - px(8), width, px(16))
            found[name] = around, tab
    return found


def _tab_text(name: str) -> str:
    return f"{name}  ×"
