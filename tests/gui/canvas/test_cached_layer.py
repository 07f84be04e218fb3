"""In training, neurons and hairlines are painted less often, but never stay behind."""

from dataclasses import replace

import numpy as np

from neuropad.engine.project.builtin import example
from neuropad.gui.canvas import cached_layer
from neuropad.gui.jobs.background import Latest
from neuropad.gui.session.document import Document
from support.canvas import hand_on


def pixels(canvas):
    image = canvas.grab().toImage()
    return np.array(image.constBits(), dtype=int)


def test_a_frame_from_the_cache_is_followed_by_a_true_one(window, qtbot, monkeypatch):
    project, now = example("spiral").built([30, 30]), [0.0]
    canvas = hand_on(window, project).canvas
    monkeypatch.setattr(cached_layer, "monotonic", lambda: now[0])
    monkeypatch.setattr(cached_layer, "SHARE", 1e-9)
    monkeypatch.setattr(canvas.scene.pictures, "follow", lambda *_: None)
    qtbot.waitUntil(lambda: not any(each.busy for each in canvas.findChildren(Latest)))
    qtbot.waitUntil(lambda: canvas.state.picture()[1] == canvas.state.camera)
    later = replace(project, weights=-project.weights)
    window.document.preview(later)
    true = pixels(canvas)

    window.document.preview(project)
    with monkeypatch.context() as training:
        training.setattr(Document, "training", True)
        pixels(canvas), pixels(canvas)
        window.document.project = later
        behind = np.count_nonzero(np.abs(pixels(canvas) - true) > 20)
        assert behind > 1000 and canvas.scene.is_behind
        now[0] += 1
        qtbot.waitUntil(lambda: not canvas.scene.is_behind)
        assert np.count_nonzero(np.abs(pixels(canvas) - true) > 20) < behind / 5
