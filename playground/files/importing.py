"""From a data file to a run, by way of the preview."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.common.errors import InputError, MissingFile
from engine.data.dataset import Dataset
from engine.data.preview import Preview
from engine.data.roles import are_pairs_of_texts, default_targets, guess_image_shape
from engine.data.settings import Data
from engine.data.sources import load_table
from engine.data.table import Table
from engine.data.wild import shared_marker
from engine.experiments.editing import Edit, for_other_target
from engine.experiments.suggestion import SUGGESTED_CODING, as_text_if_it_is, suggest
from engine.training.run import Run
from engine.training.setup import Setup
from playground.common.tasks import run_task
from playground.files.dialogs import DATA_FILTER, choose_file, choose_folder
from playground.files.downloading import run_with_downloads
from playground.files.keeping import has_same_columns, kept_settings, with_kept_setup
from playground.files.photos import with_suggested_backbone
from playground.files.preview_reader import PreviewReader
from playground.files.previewing_texts import preview_text, read_the_other_way
from widgets.dialogs.preview.dialog import PreviewDialog


def import_data(
    window: QWidget, path: Path, present: Run, *, as_text: bool = False
) -> tuple[Run, bool]:
    """A run on the file, and whether it keeps the present setup, having the same columns."""
    if not path.exists():
        raise MissingFile(path)
    if (text := as_text_if_it_is(Data(file=str(path)))).task or as_text:
        data, dataset = preview(window, text.changed(task="text"))
        return Run.start(Setup(suggest(data, dataset), dataset)), False
    fresh = with_suggested_backbone(window, Data(file=str(path), coding=SUGGESTED_CODING))
    kept, table = kept_settings(present, path), None
    if kept and kept.pretrained != fresh.pretrained:  # Its columns cannot be the same.
        kept = None
    if kept:
        with suppress(InputError):  # It is not written as the present file is.
            table = run_with_downloads(window, f"Reading {path.name}", partial(load_table, kept))
    if kept and table and has_same_columns(present, table):
        data, dataset = preview(window, kept, table)
        if run := with_kept_setup(present, suggest(data, dataset), dataset):
            return run, True
    else:
        table = table if kept and kept.source == fresh.source else None
        data, dataset = preview(window, fresh, table, is_new_file=True)
    return Run.start(Setup(suggest(data, dataset), dataset)), False


def choose_columns(window: QWidget, run: Run) -> Edit:
    experiment, source = run.experiment, run.dataset.source
    # A saved run holds only the columns that it uses. Its file, if it is still there, has them all.
    is_partial = (
        len(source.columns) < source.format.width and Path(experiment.data.file or "").is_file()
    )
    data, dataset = preview(window, experiment.data, None if is_partial else source)
    if (dataset.targets.names, dataset.task) != (run.dataset.targets.names, run.dataset.task):
        experiment = for_other_target(experiment)
    is_new_table = dataset.source is not source and (
        data != experiment.data or not dataset.source.holds(source)
    )
    return Edit(
        experiment.changed(data=data),
        "Columns",
        adapts=True,
        table=dataset.source if is_new_table else None,
    )


def preview(
    window: QWidget, data: Data, table: Table | None = None, *, is_new_file: bool = False
) -> tuple[Data, Dataset]:
    """Let the user check and correct how the data is read. Raises Cancelled if they give up."""
    while True:
        if data.read_as == "table":
            data, dataset = _preview_table(window, data, table, is_new_file=is_new_file)
        else:
            data, dataset = preview_text(window, data, table)
        if dataset:
            return data, dataset
        data, table, is_new_file = read_the_other_way(data), None, False


def _preview_table(
    window: QWidget, data: Data, table: Table | None, *, is_new_file: bool
) -> tuple[Data, Dataset | None]:
    """With no dataset, the user wants the file as text."""
    dialog = PreviewDialog(window, data)
    reader = PreviewReader(window, dialog, data, table)

    def refresh() -> None:
        with reader.showing_failure():
            table = reader.read(data := dialog.data)
            is_guessing = is_new_file and not dialog.isVisible()
            if is_guessing and not data.missing and (gap := shared_marker(table)):
                dialog.data = data.changed(missing=gap)
                dialog.missing.setText(gap)
                refresh()
                return
            if is_guessing and not table.has_whole_rows:
                dialog.data = data = data.changed(
                    shape=guess_image_shape(table, default_targets(table))
                )
                reader.tables[data.source] = table
            dialog.show_preview(
                run_task(reader.parent, "Looking at the columns", lambda _: Preview.of(table, data))
            )

    def choose_test_file() -> None:
        file = Path(dialog.data.file or "")
        if file.is_dir():
            path = choose_folder(dialog, "Choose the test images", file.parent)
        else:
            path = choose_file(dialog, "Choose the test file", file.parent, DATA_FILTER)
        if path:
            dialog.use_test_file(path)

    try:
        refresh()
        if is_new_file and any(map(are_pairs_of_texts, reader.tables.values())):
            return dialog.data, None
        dialog.split.test_file_requested.connect(choose_test_file)
        return reader.ask(refresh)
    finally:
        dialog.deleteLater()
