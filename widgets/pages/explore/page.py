"""The Explore page. It is there only while one of its views applies."""

from widgets.pages.chooser import Chooser
from widgets.pages.explore.code import CodeView
from widgets.pages.explore.drive import DriveView
from widgets.pages.explore.fooling import FoolingView
from widgets.pages.explore.pad import DrawView
from widgets.pages.explore.through_time import ThroughTimeView
from widgets.pages.page import Page

_VIEWS: dict[str, type[Page]] = {
    "Draw": DrawView,
    "Drive": DriveView,
    "Code": CodeView,
    "Through time": ThroughTimeView,
    "Saliency and fooling": FoolingView,
}


class ExplorePage(Chooser):
    def __init__(self) -> None:
        super().__init__("Explore", {title: view() for title, view in _VIEWS.items()})
