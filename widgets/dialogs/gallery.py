"""The lessons and presets, by topic, each with a picture of what it learns."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from engine.common.jobs import gather
from engine.experiments.experiment import Experiment
from engine.views.previews import preview
from widgets.charts.thumbnails import thumbnail
from widgets.toolkit.controls import button
from widgets.toolkit.icons import blank
from widgets.toolkit.job_slot import JobSlot
from widgets.toolkit.layout import column, dialog_column, grow, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.theme import faded, theme

LESSONS, OWN, EVERYTHING = "Lessons", "My presets", "Everything"

_PICTURE = 118
_CELL = QSize(_PICTURE + 26, _PICTURE + 46)


@dataclass(frozen=True)
class Entry:
    path: Path
    experiment: Experiment
    topics: tuple[str, ...]
    title: str
    progress: str = ""
    may_be_read: bool = True  # Its data may be read for its picture, without asking.
    is_done: bool = False  # a lesson, with every goal earned
    whereabouts: str = ""  # the path, for a preset of the user's own


class Gallery(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lessons and presets")
        self.entries: Sequence[Entry] = ()
        self.shown: Sequence[Entry] = ()
        self._pictures: dict[Path, tuple[object, QIcon]] = {}
        self._wanted: list[Entry] = []  # whose pictures are being made
        self._painting = JobSlot(self)
        self._painting.updated.connect(self._take_pictures)
        self.finished.connect(self._painting.cancel)
        self.search, self.topics, self.list = QLineEdit(), QListWidget(), QListWidget()
        self.search.setPlaceholderText("Search")
        self.search.setClearButtonEnabled(True)
        for widget, name in (
            (self.search, "Search"),
            (self.topics, "Topics"),
            (self.list, "Presets"),
        ):
            widget.setAccessibleName(name)
        self.topics.setObjectName("topics")
        for widget in (self.search, self.topics):
            widget.setFixedWidth(205)
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setIconSize(QSize(_PICTURE, _PICTURE))
        self.list.setGridSize(_CELL)
        self.list.setWordWrap(True)
        self.list.setMinimumSize(6 * _CELL.width() + 24, 3 * _CELL.height() + 12)
        self.nothing = label(style="heading")
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.list.viewport().setLayout(column(self.nothing))
        self.description = label(wrap=True)
        self.description.setFixedHeight(38)
        self.open_button = button("Open", "Open the selected preset.", self.accept)
        self.open_button.setDefault(True)
        buttons = row(
            grow(self.description),
            button("Cancel", "Keep what is open.", self.reject),
            self.open_button,
        )
        self.setLayout(
            dialog_column(row(column(self.search, self.topics), self.list, spacing=10), buttons)
        )
        self.search.textChanged.connect(self._filter)
        self.topics.currentRowChanged.connect(self.search.clear)
        self.topics.currentRowChanged.connect(self._filter)
        self.topics.itemClicked.connect(self.search.clear)
        self.list.currentRowChanged.connect(self._describe)
        self.list.itemDoubleClicked.connect(self.accept)

    @property
    def chosen(self) -> Entry:
        return self.shown[self.list.currentRow()]

    @property
    def _topic(self) -> str:
        return str(self.topics.currentItem().data(Qt.ItemDataRole.UserRole))

    def show_entries(self, entries: Sequence[Entry], topic: str = "") -> None:
        topic = topic or (self._topic if self.entries else EVERYTHING)
        self.entries = ()
        self._show(())
        lessons = [entry for entry in entries if LESSONS in entry.topics]
        units = [t for e in lessons if OWN not in e.topics for t in e.topics]
        others = (t for e in entries for t in e.topics)
        topics = list(dict.fromkeys([EVERYTHING, LESSONS, *units, OWN, *others]))
        self.topics.clear()
        for each in topics:
            item = QListWidgetItem(each, self.topics)
            item.setData(Qt.ItemDataRole.UserRole, each)
            if each in units:
                own = [entry.is_done for entry in lessons if each in entry.topics]
                item.setText(f"{'' if each == LESSONS else '   '}{each}  {sum(own)}/{len(own)}")
        self.entries = entries
        self.topics.setCurrentRow(topics.index(topic) if topic in topics else 0)
        self.search.setFocus()
        self._wanted = wanted = [
            each
            for each in entries
            if each.may_be_read and self._pictures.get(each.path, [None])[0] != _picture_key(each)
        ]
        wanted.sort(key=lambda each: (OWN not in each.topics, each not in self.shown))
        self._painting.start(gather([functools.partial(preview, e.experiment) for e in wanted]))

    def _take_pictures(self, _: float, found: Mapping[int, Any]) -> None:
        for index, each in found.items():
            self._take_picture(self._wanted[index], each)

    def _take_picture(self, entry: Entry, found: Any) -> None:
        if found and self._pictures.get(entry.path, [None])[0] != _picture_key(entry):
            plane, summary = found
            picture, pixmap = QIcon(), thumbnail(plane, 2 * _PICTURE, summary)
            for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
                picture.addPixmap(pixmap, mode)
            self._pictures[entry.path] = _picture_key(entry), picture
            if entry in self.shown:
                self.list.item(self.shown.index(entry)).setIcon(picture)

    def _filter(self) -> None:
        """List the chosen topic's entries or, during a search, the matches from every topic."""
        if not self.entries:
            return
        words, topic = self.search.text().casefold().split(), self._topic
        shown = [
            entry
            for entry in self.entries
            if (_matches(entry, words) if words else topic in (*entry.topics, EVERYTHING))
        ]
        self.topics.currentItem().setSelected(not words)
        if words:
            shown.sort(key=lambda entry: _rank(entry, words, topic))
        self._show(shown)
        unfinished = (n for n, entry in enumerate(shown) if words or not entry.is_done)
        self.list.setCurrentRow(next(unfinished, 0 if shown else -1))
        self._describe()

    def _show(self, entries: Sequence[Entry]) -> None:
        self.list.clear()
        self.shown, waiting = entries, blank(_PICTURE)
        waiting.fill(faded(theme().line, 0.4))
        for entry in entries:
            key, picture = self._pictures.get(entry.path, (None, QIcon()))
            item = QListWidgetItem(
                picture if key == _picture_key(entry) else QIcon(waiting), entry.title, self.list
            )
            item.setSizeHint(_CELL - QSize(4, 4))
            experiment = entry.experiment
            item.setToolTip(
                tip(experiment.title, experiment.description, entry.progress, entry.whereabouts)
            )

    def _describe(self) -> None:
        has_choice = 0 <= self.list.currentRow() < len(self.shown)
        self.open_button.setEnabled(has_choice)
        self.nothing.setText(f"No lesson or preset matches “{self.search.text():.40}”.")
        self.nothing.setVisible(bool(self.search.text()) and not self.shown)
        if has_choice:
            entry = self.chosen
            parts = entry.experiment.description, entry.progress, entry.whereabouts
            self.description.setText(" ".join(filter(None, parts)))
        else:
            is_search = bool(self.search.text())
            self.description.setText(
                "Nothing matches." if is_search else "Presets that you save or open appear here."
            )


def _picture_key(entry: Entry) -> object:
    return entry.experiment, theme()


def _matches(entry: Entry, words: Sequence[str]) -> bool:
    experiment = entry.experiment
    steps = (f"{step.title} {step.text}" for step in experiment.steps)
    text = " ".join([entry.title, experiment.description, *entry.topics, *steps]).casefold()
    return all(word in text for word in words)


def _rank(entry: Entry, words: Sequence[str], topic: str) -> tuple[bool, bool, bool]:
    """A sort key: an exact title first, then titles with the words, then the highlighted topic."""
    is_in_title = all(word in entry.title.casefold() for word in words)
    is_title = entry.experiment.title.casefold().split() == words
    return not is_title, not is_in_title, topic not in entry.topics
