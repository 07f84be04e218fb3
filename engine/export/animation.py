"""The .gif export: the run played from its checkpoints."""

from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image

from neuropad.engine.base.colours import MUTED
from neuropad.engine.base.formatting import briefly
from neuropad.engine.export.csv_files import require_run
from neuropad.engine.export.formats import Options
from neuropad.engine.pictures.charts import loss_chart, surface_chart, surface_grid
from neuropad.engine.pictures.diagram import diagram, reach_of
from neuropad.engine.pictures.render import pixels
from neuropad.engine.pictures.shapes import Picture, Text, one_line
from neuropad.engine.project.problems import network_problem, require_none
from neuropad.engine.project.project import Project

WIDTH, HEIGHT, SIDE = 1040, 600, 380
HEADER, SURFACE = 56, 350
MOST_FRAMES = 48
FRAME_MS, LAST_FRAME_MS = 120, 2_500


def write(project: Project, options: Options) -> bytes:
    require_none(network_problem(project))
    require_run(project)
    history, grid, reach = project.run.history, surface_grid(project), reach_of(project)
    # Checkpoints lie closer together early on, when most happens, and so do the frames.
    count, most = len(history.checkpoints), MOST_FRAMES - (history.kept_epoch is not None)
    chosen = np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))
    last, kept = project.run.epoch, history.kept_epoch
    epochs = history.checkpoint_epochs[chosen].tolist()
    moments = [
        (f"Epoch {epoch:,}", epoch, weights)
        for epoch, weights in zip(epochs, history.checkpoints[chosen], strict=True)
    ]
    ending = f"Epoch {last:,}" if kept is None else f"Kept epoch {kept:,} of {last:,}"
    moments = [*(each for each in moments if each[0] != ending), (ending, last, project.weights)]
    title = one_line(f"Learning to predict {briefly(project.predictor.targets)}", 56)

    frames: list[Image.Image] = []
    for caption, epoch, weights in moments:
        options.report(len(frames) / len(moments), f"Drawing epoch {epoch:,}")
        network, room = diagram(project, weights, reach, caption=False), WIDTH - SIDE - 24
        scale = min(room / network.width, (HEIGHT - HEADER) / network.height, 1.2)
        top = HEADER + (HEIGHT - HEADER - network.height * scale) / 2
        shapes = network.placed(8 + (room - network.width * scale) / 2, top, scale)
        shapes += [
            Text(28, 30, title, 18, anchor="start", bold=True),
            Text(WIDTH - 26, 30, caption, 16, MUTED, "end"),
        ]
        left, top = WIDTH - SIDE - 12, HEADER
        if grid:
            then = replace(project.predictor, weights=weights)
            shapes += surface_chart(then, grid, SIDE, SURFACE, options.rows).placed(left, top)
            top += SURFACE
        shapes += loss_chart(history, SIDE, HEIGHT - top - 8, epoch).placed(left, top)
        frames.append(pixels(Picture(WIDTH, HEIGHT, shapes)))
    return _film(frames)


def _film(frames: list[Image.Image]) -> bytes:
    """With one palette for all frames, or the colours would flicker."""
    samples = np.vstack([np.asarray(frames[at]) for at in (0, len(frames) // 2, -1)])
    palette = Image.fromarray(samples).quantize(255)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    # Pillow matches colours coarsely, which would leave the page a shade off white.
    colours, paper = palette.getpalette() or [], 3 * int(np.asarray(first)[0, 0])
    colours[paper : paper + 3] = (255, 255, 255)
    for each in (first, *rest):
        each.putpalette(colours)
    file, durations = BytesIO(), [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()
