"""Digits as a mouse draws them. The shapes are model-made, in two styles, and no person's."""

import numpy as np


def arc(x, y, across, down, start, end):
    angles = np.radians(np.linspace(start, end, 16))
    return list(zip(x + across * np.cos(angles), y - down * np.sin(angles), strict=True))


# For each digit its strokes, as points (across, down) in a box of side 1.
PLAIN = [
    [arc(0.5, 0.5, 0.3, 0.5, 90, 455)],
    [[(0.5, 0), (0.5, 1)]],
    [[*arc(0.5, 0.25, 0.28, 0.25, 160, -30), (0.2, 1), (0.85, 1)]],
    [arc(0.47, 0.24, 0.28, 0.24, 150, -90) + arc(0.47, 0.73, 0.32, 0.27, 90, -150)],
    [[(0.25, 0), (0.18, 0.55), (0.85, 0.55)], [(0.68, 0), (0.68, 1)]],
    [[(0.8, 0), (0.28, 0), (0.24, 0.44), *arc(0.47, 0.69, 0.32, 0.31, 130, -150)]],
    [arc(0.7, 0.65, 0.48, 0.65, 90, 180) + arc(0.5, 0.73, 0.28, 0.27, 180, 530)],
    [[(0.15, 0), (0.85, 0), (0.42, 1)]],
    [arc(0.5, 0.23, 0.25, 0.23, -90, 270) + arc(0.5, 0.73, 0.3, 0.27, 90, -270)],
    [[*arc(0.5, 0.26, 0.27, 0.26, 10, 370), (0.74, 1)]],
]
# Round, with a flag on the 1, a flat top on the 3, a closed 4, a barred 7 and a curled 9.
ORNATE = [
    [arc(0.5, 0.5, 0.45, 0.5, 60, 400)],
    [[(0.25, 0.28), (0.55, 0), (0.55, 1)]],
    [[(0.2, 0.15), (0.5, 0), (0.78, 0.12), (0.75, 0.4), (0.2, 0.95), (0.5, 0.9), (0.9, 0.97)]],
    [[(0.2, 0), (0.8, 0), (0.45, 0.4), *arc(0.47, 0.7, 0.33, 0.3, 90, -150)]],
    [[(0.65, 1), (0.65, 0), (0.12, 0.68), (0.9, 0.68)]],
    [[(0.3, 0), (0.26, 0.42), *arc(0.45, 0.7, 0.3, 0.3, 120, -140)], [(0.3, 0), (0.85, 0)]],
    [[(0.65, 0), (0.33, 0.4), *arc(0.5, 0.75, 0.27, 0.25, 170, 520)]],
    [[(0.15, 0), (0.8, 0), (0.45, 1)], [(0.35, 0.5), (0.85, 0.5)]],
    [arc(0.5, 0.23, 0.22, 0.23, -90, 270), arc(0.5, 0.73, 0.31, 0.27, 90, 450)],
    [arc(0.5, 0.26, 0.27, 0.26, 0, 360) + arc(0.48, 0.7, 0.29, 0.3, 0, -150)],
]


def drawn(shape, random):
    """The pad's strokes: small or large, anywhere on it, slanted, wide or narrow, and shaky."""
    size, slant, width = random.uniform([0.25, -0.15, 0.8], [0.8, 0.35, 1.15])
    left, top = random.uniform(0.08, 0.92 - size, 2)
    phases, strokes = random.uniform(0, 6, 2), []
    for stroke in shape:
        steps = np.linspace(0, len(stroke) - 1, max(len(stroke), 12 // len(stroke) * len(stroke)))
        steps = np.union1d(steps, np.arange(len(stroke)))
        x, y = (np.interp(steps, np.arange(len(stroke)), each) for each in np.transpose(stroke))
        x, y = x + 0.025 * np.sin(5 * y + phases[0]), y + 0.025 * np.sin(5 * x + phases[1])
        across = 0.5 + (x - 0.5) * width + slant * (0.5 - y)
        strokes.append(np.column_stack([top + size * y, left + size * across]).clip(0.01, 0.99))
    return strokes


def drawings(count, seed=0):
    """So many of each digit in each style, with the digit."""
    random = np.random.default_rng(seed)
    return [
        (str(digit), drawn(shape, random))
        for _ in range(count)
        for style in (PLAIN, ORNATE)
        for digit, shape in enumerate(style)
    ]
