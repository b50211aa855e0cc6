"""Photos in the real window."""

import shutil

import numpy as np
from helpers import write_images
from photos import hub, photo, stand_in, write_photos
from PySide6.QtCore import QPointF

from engine.files.saved_run import save_run
from engine.pretrained import backbones
from engine.teaching.views import View


def open_folder(user, folder, before=None):
    user.will_answer("Use this data", before)
    user.window.opener.open(str(folder))
    user.window.live.set_speed(500)
    user.settle()


def captions(gallery):
    model = gallery.model()
    return [model.index(n).data() for n in range(model.rowCount())]


def tick(user, box):
    user.click(user.at(box, QPointF(8, box.height() / 2)))


def looks_change(user, widget, act):
    before = widget.grab().toImage()
    act()
    user.wait(lambda: widget.grab().toImage() != before)


def test_photos_from_the_suggestion_to_a_predicted_folder(user, monkeypatch, tmp_path):
    backbone, content = stand_in(monkeypatch, tmp_path / "cache", is_downloaded=False)
    folder = write_photos(tmp_path / "discs")
    photo("red", np.random.default_rng(5)).save(folder / "blue" / "&lt;astray.png")
    with hub(monkeypatch, content):
        user.will_answer("Download")
        open_folder(user, folder)
    assert "Your photos stay on this computer" in user.messages[0]
    assert user.run.experiment.data.pretrained == "resnet18"
    assert user.canvas.diagram.columns[0].title == "ResNet-18"
    user.train(100)

    user.turn_to("Judge")
    judge = user.window.stage.page.current
    [row] = (n for n, each in enumerate(user.run.dataset.table.photos) if "astray" in each.name)
    user.choose(
        judge.part, ("Training rows", "Validation rows", "Test rows")[user.run.dataset.parts[row]]
    )
    user.wait(lambda: "astray" in "".join(captions(judge.gallery)[:1]))
    assert captions(judge.gallery)[0].endswith("(blue), blue/&lt;astray.png")
    assert judge.rows.isHidden()
    looks_change(user, judge.gallery.viewport(), lambda: tick(user, judge.gallery.heat))

    view = user.open_view("Explore", "Heat map")
    user.wait(lambda: view.heat.picture != view.photo.picture)
    first = view.name.text()
    grid = user.window.result.picture.examples
    user.click(user.at(grid, grid.cells()[2][1].center()))
    user.wait(lambda: view.name.text() != first and view.heat.picture != view.photo.picture)
    filters = user.open_view("Explore", "Pretrained filters")
    user.wait(lambda: len(captions(filters.filters)) == 8)
    user.choose(filters.stage, "Stage 4")
    assert len(captions(filters.filters)) == backbone.features

    user.turn_to("Predict")
    page = user.window.stage.predict
    user.will_pick_file(write_photos(tmp_path / "new", each=2, seed=1))
    user.click(page.folder_button)
    assert [each.split()[0] for each in captions(page.gallery)] == ["blue", "blue", "red", "red"]
    looks_change(user, page.gallery.viewport(), lambda: tick(user, page.gallery.heat))
    tick(user, page.as_table)
    assert (page.table.isVisible(), page.gallery.isVisible()) == (True, False)
    user.click(page.close_button)
    assert not any(each.isVisible() for each in (page.table, page.gallery, page.gallery.heat))


def test_every_view_of_a_saved_run_opens_without_the_weights(user, monkeypatch, tmp_path):
    backbone, content = stand_in(monkeypatch, tmp_path / "cache")
    open_folder(user, write_photos(tmp_path / "discs"))
    shutil.rmtree(backbone.folder)
    backbones._loaded.cache_clear()
    save_run(user.run, tmp_path / "run.nnp")
    user.window.opener.open(str(tmp_path / "run.nnp"))
    for view in View:
        if view.applies_to(user.run.setup) and view.tab.title not in ("Compare", "Uncertainty"):
            user.window.stage.turn_to(view)
            user.settle()
            user.window.repaint()
    shapes = []
    user.will_answer("Cancel", lambda dialog: shapes.append(dialog.choices["shape"].currentText()))
    user.click(user.window.data.columns_button)
    assert shapes == ["a photo, through ResNet-18"]
    view = user.open_view("Explore", "Heat map")
    user.wait(view.heat_maps.jobs.offer.isVisible)
    assert view.heat.picture == view.photo.picture
    with hub(monkeypatch, content):
        user.click(view.heat_maps.jobs.offer)
    user.wait(lambda: view.heat.picture != view.photo.picture)
    assert not view.heat_maps.jobs.offer.isVisible()


def test_declined_it_can_still_be_chosen_in_the_preview(user, monkeypatch, tmp_path):
    backbone, content = stand_in(monkeypatch, tmp_path / "cache", is_downloaded=False)
    with hub(monkeypatch, content) as requests:
        user.will_answer("Learn from scratch")
        open_folder(user, write_photos(tmp_path / "discs"))
        assert (user.run.dataset.shape, requests) == ((3, 32, 32), [])
        backbone.fetch(lambda _: None)

    def read_as(text):
        user.will_answer("Use this data", lambda dialog: user.choose(dialog.choices["shape"], text))
        user.click(user.window.data.columns_button)
        user.settle()

    read_as("a photo, through ResNet-18")
    assert (user.run.dataset.shape, user.layers) == ((24,), [])
    read_as("an image of 16×16×3")
    assert user.run.dataset.shape == (3, 16, 16)
    assert user.run.experiment.layers[0].kind == "conv"


def test_small_images_have_thumbnails_too(user, tmp_path):
    write_images(folder := tmp_path / "lines")
    open_folder(user, folder)
    user.turn_to("Predict")
    user.will_pick_file(folder)
    user.click((page := user.window.stage.predict).folder_button)
    user.window.repaint()
    assert len(captions(page.gallery)) == 24
    assert (page.gallery.isVisible(), page.gallery.heat.isVisible()) == (True, False)
