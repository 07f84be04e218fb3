"""Pixels, filter layers, ties and dropout on the canvas."""

import numpy as np

from neuropad.engine.editing.filtering import layers_of
from neuropad.engine.project.builtin import example
from neuropad.gui.canvas import dropout
from neuropad.gui.session.view_state import Spotlight
from support.canvas import hand_on
from support.pixels import digits, on_digits


def cell_of(hand, neuron_id):
    return hand.state.camera.rect(hand.state.diagram.rect_of(neuron_id)).center().toPoint()


def words(written, hand):
    return [text for text, _ in written(hand)]


def test_the_inputs_show_the_chosen_row_or_the_pad(window, qtbot):
    hand = hand_on(window, on_digits((), (12,)))
    inputs, pictures = hand.network.inputs, hand.canvas.scene.pictures

    def darkness():
        image = hand.canvas.grab().toImage()
        points = (cell_of(hand, each.id) * image.devicePixelRatio() for each in inputs)
        return np.array([-image.pixelColor(point).lightness() for point in points])

    hand.document.look(row=4)
    qtbot.waitUntil(lambda: pictures.tiles.row == 4)
    assert abs(np.corrcoef(darkness(), digits().filter(like="pixel").iloc[4])[0, 1]) > 0.98
    hand.document.look(spotlight=Spotlight({n.id: float(n is inputs[21]) for n in inputs}))
    hand.look()
    assert np.flatnonzero(darkness() != darkness()[0]).tolist() == [21]


def test_a_filter_layer_is_dropped_pointed_at_and_changed(window, written, qtbot):
    hand = hand_on(window, example("xor"))
    tile = window.workspace.panel("palette").tiles["filter layer"]
    assert not tile.isVisible() and not hand.canvas.commands.actions["Add filter layer"].isVisible()
    hand = hand_on(window, on_digits(()))
    assert tile.isVisible()
    hand.drop("filter layer", hand.at(hand.network.hidden[0].id))
    fields = window.workspace.panel("inspector").filters.fields
    for name, value in {"count": 2, "size": 4, "stride": 2}.items():
        fields[name].setValue(value)
        hand.look()
    (layer,) = layers_of(hand.document.project)
    assert (layer.ids.shape, layer.size, layer.stride) == ((2, 3, 3), 4, 2)

    hand.click(hand.caption(layer.neurons[0], "+"))
    assert len(layers_of(hand.document.project)[0].ids) == 3
    hand.move(cell_of(hand, neuron := layer.ids.item(1, 2, 1)))
    qtbot.waitUntil(lambda: "Sees rows 5–8, columns 3–6" in words(written, hand))
    hand.click(cell_of(hand, neuron))
    assert hand.document.view.neurons == {neuron}


def test_connections_are_tied_untied_and_undone(window, written):
    hand = hand_on(window, example("xor"))
    first, second = keys = hand.network.connections[-2:]
    hand.state.select((), keys)
    hand.keys("K")
    assert hand.network.ties == (keys,) and words(written, hand).count("= A") == 2
    hand.state.select((), [second])
    hand.look()
    inspector = window.workspace.panel("inspector")
    assert inspector.tie_note.text().startswith("Tie A: one weight with")
    inspector.tied.click()
    assert not hand.network.ties
    hand.document.undo()
    assert hand.network.ties == (keys,)
    hand.state.select((), [first])
    hand.keys("Del")
    assert not hand.network.ties


def test_neurons_that_sit_out_are_shown_only_at_a_slow_pace(window, written, monkeypatch):
    project = example("xor").built([8]).with_settings(dropout=0.5)
    hand = hand_on(window, project)
    hand.document.runner.pace = 1.0
    with monkeypatch.context() as patch:  # the thread gets no job, so training stays on one step
        patch.setattr(hand.document.runner, "work_on", lambda job: None)
        hand.document.train()
    shown, out = words(written, hand), dropout.sitting_out(hand.document.project)
    assert out and f"Dropout: {len(out)} of 8 sit out this step" in shown
    hand.document.runner.pace = None
    assert "Slow the pace to see dropout" in words(written, hand)
    hand.document.pause()
