"""The small copies of a data set's photos, as arrays in a saved run."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.photos import Photo
from engine.files.members import Members, require


def photo_arrays(photos: Sequence[Photo]) -> dict[str, NDArray[Any]]:
    """Each photo's name and JPEG file, end to end."""
    pieces = [piece for photo in photos for piece in (photo.name.encode(), photo.jpeg)]
    arrays: dict[str, NDArray[Any]] = {
        "photos/bytes": np.frombuffer(b"".join(pieces), np.uint8),
        "photos/ends": np.cumsum([0, *map(len, pieces)], dtype=np.int64),
    }
    return arrays if photos else {}


def saved_photos(members: Members, rows: int) -> tuple[Photo, ...]:
    content = members.array("photos/bytes", np.uint8).tobytes()
    ends = members.array("photos/ends", np.int64, (2 * rows + 1,))
    require(ends[0] == 0 and ends[-1] == len(content) and bool(np.all(ends[1:] >= ends[:-1])))
    pieces = [content[start:end] for start, end in pairwise(ends.tolist())]
    return tuple(map(Photo, map(bytes.decode, pieces[::2]), pieces[1::2]))
