"""Building on the canvas of the real application, with real mouse events."""

from support.live import live_app, x_display

PLUS = (
    "next(window.canvas.mapToGlobal(caption.parts['+'].center().toPoint())"
    " for caption in window.canvas.state.captions if '+' in caption.parts)"
)


def test_eight_gestures_make_a_wired_4_8_3_network(tmp_path):
    with x_display() as display, live_app(display, tmp_path, "--example", "iris") as app:
        app.key("ctrl+a", "Delete")
        app.wait("not project.network.neurons")

        for piece, x, total in (
            ("all inputs", 0.25, 4),
            ("hidden layer", 0.5, 8),
            ("all outputs", 0.75, 11),
        ):
            app.drag(f"palette {piece}", app.spot("network", x, 0.5))
            app.wait(f"len(project.network.neurons) == {total}")
        plus = app.ask(PLUS)
        for size in (5, 6, 7, 8):
            app.click(plus)
            app.wait(f"len(project.network.hidden) == {size}")
        app.click("connect layers")

        app.wait("len(project.network.connections) == 4 * 8 + 8 * 3")
        assert app.ask("[len(layer) for layer in project.network.layers]") == [4, 8, 3]


def test_a_letter_in_an_open_menu_chooses_its_entry_and_not_the_canvass_key(tmp_path):
    with x_display() as display, live_app(display, tmp_path, "--example", "iris") as app:
        app.key("alt+v")
        app.wait("app.activePopupWidget() is not None")
        app.key("o")  # on the canvas, this adds an output
        app.wait("document.view.original_units", 10)

        app.key("ctrl+1", "ctrl+a", "Menu")
        app.wait("app.activePopupWidget() is not None")
        app.key("d")  # and this shows gradients
        app.wait("not project.network.neurons", 10)
