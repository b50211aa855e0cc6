"""The data sets that need no file of the user's."""

from engine.data.builtin.base import Builtin
from engine.data.builtin.downloads import DOWNLOADS
from engine.data.builtin.language import LANGUAGE
from engine.data.builtin.points import BISHOP, GATES, GENERATED, SHAPES
from engine.data.builtin.real import SHIPPED
from engine.data.builtin.shaped import SHAPED
from engine.data.builtin.unlabelled import UNLABELLED

__all__ = [
    "BISHOP",
    "BUILTIN",
    "DOWNLOADS",
    "GATES",
    "GENERATED",
    "LANGUAGE",
    "SHAPED",
    "SHAPES",
    "SHIPPED",
    "UNLABELLED",
]

BUILTIN: dict[str, Builtin] = {
    **GENERATED,
    **BISHOP,
    **GATES,
    **SHAPES,
    **SHIPPED,
    **UNLABELLED,
    **SHAPED,
    **LANGUAGE,
    **DOWNLOADS,
}
