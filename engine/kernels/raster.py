"""Triangles to pixels, so that 3D needs no OpenGL and holds up neither the window nor the GIL."""

import numpy as np
from numpy.typing import NDArray

from neuropad.engine.base.arrays import Floats, Ints, Pixels
from neuropad.engine.kernels.cache import Kernel

Depths = NDArray[np.float32]
DRAW = Kernel("draw", lambda: draw)


def rendered(vertices: Floats, triangles: Ints, width: int, height: int) -> tuple[Pixels, Depths]:
    """The picture, with premultiplied alpha, and the depth of what is nearest in each pixel.

    A vertex is (column, row, depth, red, green, blue, alpha), with colours from 0 to 1.
    Triangles are drawn in turn, so translucent ones must come last and farthest first.
    """
    pixels = np.zeros((height, width, 4), np.uint8)
    depths = np.full((height, width), np.inf, np.float32)
    # The kernel checks nothing, and is compiled for one kind of array.
    corners = np.ascontiguousarray(vertices.take(triangles, axis=0), np.float32)
    DRAW.run("float32", corners.reshape(-1, 3, 7), pixels, depths)
    return pixels, depths


def draw(corners: Depths, pixels: Pixels, depths: Depths) -> None:
    height, width = depths.shape
    for t in range(len(corners)):
        x0, x1, x2 = corners[t, 0, 0], corners[t, 1, 0], corners[t, 2, 0]
        y0, y1, y2 = corners[t, 0, 1], corners[t, 1, 1], corners[t, 2, 1]
        area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
        if not 1e-6 < abs(area) < 1e12:
            continue
        left, right = max(int(min(x0, x1, x2) + 0.5), 0), min(int(max(x0, x1, x2) + 0.5), width)
        top, bottom = max(int(min(y0, y1, y2) + 0.5), 0), min(int(max(y0, y1, y2) + 0.5), height)
        # How the shares of the second and third corner change along a row and down a column.
        b_across, b_down = (y2 - y0) / area, (x0 - x2) / area
        c_across, c_down = (y0 - y1) / area, (x1 - x0) / area
        z0, z1, z2 = corners[t, 0, 2], corners[t, 1, 2], corners[t, 2, 2]
        alpha = corners[t, 0, 6]
        for row in range(top, bottom):
            for column in range(left, right):
                across, down = column + 0.5 - x0, row + 0.5 - y0
                b, c = across * b_across + down * b_down, across * c_across + down * c_down
                a = 1 - b - c
                if a < -1e-5 or b < -1e-5 or c < -1e-5:
                    continue
                depth = a * z0 + b * z1 + c * z2
                if depth > depths[row, column] - 1e-5:  # also keeps a shared edge from doubling
                    continue
                depths[row, column] = depth
                for k in range(3):
                    own = a * corners[t, 0, k + 3] + b * corners[t, 1, k + 3]
                    own = 255 * alpha * (own + c * corners[t, 2, k + 3])
                    pixels[row, column, k] = int(own + (1 - alpha) * pixels[row, column, k])
                pixels[row, column, 3] = int(
                    255 * alpha + (1 - alpha) * pixels[row, column, 3] + 0.5
                )
