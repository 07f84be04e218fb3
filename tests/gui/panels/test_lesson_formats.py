"""Lesson files of format 1, as they were released."""

from pathlib import Path

import pytest

from neuropad.engine.editing import operations
from neuropad.engine.lessons.conditions import UNKNOWN
from neuropad.engine.network.neuron import Kind
from neuropad.gui.panels.lessons import player as lesson_player
from support.lessons import settle

FOLDER = Path(__file__).parents[2] / "fixtures" / "lessons-1"
PHRASES = {
    "07-why-activations": ["Accuracy: 100%"],
    "09-backpropagation": ["Go on to **Backward: o1**", "that is 0.1385", "0.149780716"],
    "11-iris": ["27 weights and biases", "Its bias, "],
}


def opened(qtbot, window, name):
    panel = window.workspace.reveal("lesson")
    panel.open_file(FOLDER / f"{name}.toml")
    settle(qtbot, panel)
    return panel


@pytest.mark.parametrize("name", PHRASES)
def test_a_released_lesson_plays_to_its_end(qtbot, window, monkeypatch, name):
    monkeypatch.setattr(lesson_player, "TICK_MS", 5)
    panel, read = opened(qtbot, window, name), ""
    player = panel.player
    while step := player.step:
        assert not player.status.done, step.title
        panel.show_me.click()
        settle(qtbot, panel)
        assert player.status.done, step.title
        read += player.status.text + player.status.task + player.status.then
        panel.next.click()
        settle(qtbot, panel)
    assert [phrase for phrase in PHRASES[name] if phrase not in read] == []
    assert UNKNOWN not in read


def test_neurons_that_the_learner_makes_get_the_names_that_the_lesson_expects(qtbot, window):
    opened(qtbot, window, "11-iris")
    project = window.document.project
    assert [n.label for n in project.built([2]).network.hidden] == ["h5", "h6"]
    assert operations.added(project.built([]), Kind.HIDDEN).network.hidden[0].label == "h8"
