"""A file's association rules, in a dialog. Baskets of one a line are no table to train on."""

import functools

from PySide6.QtWidgets import QDialog, QWidget

from engine.data.reading.settings import Reading
from playground.document.jobs import Jobs
from playground.files.dialogs import DATA_FILTER
from playground.files.opening import Opener
from playground.files.saving import Saver
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.layout import dialog_column, grow, row

_FORMS = {None: "As the file suggests", "lines": "A basket on each line", "table": "A table"}


def find_rules(window: QWidget, opener: Opener, saver: Saver, jobs: Jobs) -> None:
    from engine.data.reading.baskets import read_baskets
    from widgets.pages.grouping.rules import RulesView

    if (path := opener.choose_file("Find association rules", DATA_FILTER)) is None:
        return
    dialog, view = QDialog(window), RulesView()
    form = Choice("Read it as", "Whether each line lists a basket's items.", options=_FORMS)
    form.setMinimumWidth(190)

    def read() -> None:
        view.show_baskets(
            functools.cache(functools.partial(read_baskets, path, Reading(), form.value))
        )

    form.chosen.connect(read)
    view.table_saved.connect(lambda name, content: saver.save_table(name, content, path))
    close = button("Close", "", dialog.reject)
    close.setAutoDefault(False)
    view.save_button.setAutoDefault(False)
    dialog.setWindowTitle(f"Association rules in {path.name}")
    dialog.setLayout(dialog_column(grow(view), row(form, None, close)))
    dialog.resize(window.size() * 0.75)
    jobs.serve(dialog)
    read()
    dialog.exec()
    jobs.forget(dialog)
    dialog.deleteLater()
