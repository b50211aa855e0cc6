"""The ten digits as a mouse might draw them: strokes of (down, across), each from 0 to 1."""

import numpy as np


def _arc(middle, radii, start, end):
    """Angles are in degrees, anticlockwise from the right."""
    angles = np.radians(np.linspace(start, end, 16))
    return (np.column_stack([-np.sin(angles), np.cos(angles)]) * radii + middle).tolist()


DIGITS = [
    [_arc((0.5, 0.5), (0.5, 0.5), 90, 450)],
    [[(0.2, 0.3), (0, 0.55), (1, 0.5)]],
    [[*_arc((0.25, 0.5), (0.25, 0.42), 170, -30), (1, 0.05), (1, 1)]],
    [[*_arc((0.24, 0.45), (0.24, 0.45), 150, -90), *_arc((0.74, 0.45), (0.26, 0.5), 90, -150)]],
    [[(0, 0.55), (0.65, 0), (0.65, 1)], [(0.1, 0.75), (1, 0.72)]],
    [[(0, 0.9), (0, 0.12), (0.42, 0.1), *_arc((0.69, 0.42), (0.31, 0.52), 110, -140)]],
    [[(0, 0.7), (0.2, 0.3), *_arc((0.73, 0.5), (0.27, 0.47), 170, 540)]],
    [[(0, 0), (0, 1), (1, 0.35)]],
    [_arc((0.23, 0.5), (0.23, 0.42), -90, 270), _arc((0.73, 0.5), (0.27, 0.47), 90, 450)],
    [[*_arc((0.26, 0.5), (0.26, 0.45), 0, 360), (0.7, 0.9), (0.95, 0.65), (1, 0.25)]],
]
