import numpy as np
import pytest
from helpers import same_weights


def opened(user, preset, epochs):
    user.window.opener.open(preset)
    user.window.live.set_speed(1000)
    user.train(epochs)


def finished(user, view):
    user.wait(lambda: view.report and not view.is_busy)
    return view.report


def test_laplace_draws_a_band_and_offers_its_penalty(user):
    opened(user, "error-bars", 100)
    before, view = user.run, user.open_view("Uncertainty", "Laplace")
    l2 = finished(user, view).posterior.l2
    low, high = np.split(view.chart.band.outline[:, 1], 2)
    widths = high[::-1] - low
    assert widths[0] > 2 * widths[len(widths) // 2]
    assert same_weights(user.run, before)
    user.click(view.take_button)
    assert user.run.experiment.training.l2 == pytest.approx(l2, rel=0.05)


@pytest.mark.parametrize("title", ["Variational", "Dropout"])
def test_a_method_that_needs_a_change_offers_it(user, title):
    view = user.open_view("Uncertainty", title)
    assert view.report is None
    user.click(view.remedy_button)
    user.train(3)
    assert len(finished(user, view).lines) > 10
    assert any(layer.is_random for layer in user.run.setup.architecture.layers)


def test_unfinished_work_stops_out_of_sight_and_starts_again_in_it(user):
    user.window.opener.open("error-bars")
    view = user.open_view("Uncertainty", "Seeds")
    user.wait(lambda: view.is_busy)
    user.turn_to("Network")
    user.wait(lambda: not view.is_busy)
    assert view.report is None
    user.turn_to("Uncertainty")
    assert finished(user, view).networks == 8


def test_seeds_vote_and_the_evidence_picks_a_width(user):
    user.window.opener.open("error-bars")
    assert finished(user, user.open_view("Uncertainty", "Seeds")).gaussians.weights.shape[1] == 8
    view = user.open_view("Uncertainty", "Evidence")
    user.run_job(view)
    assert "The evidence favours width" in view.message.text()


def test_the_mixture_shows_three_peaks_beside_a_fit_that_has_one_answer(user):
    opened(user, "mixture-density", 300)
    user.turn_to("Uncertainty")
    view = user.window.stage.page.current
    finished(user, view)

    def peaks(x):
        user.hover(user.on_plot(view.chart, x, 0.5))
        density = view.section_line.points[:, 1]
        return np.sum(
            (np.diff(np.sign(np.diff(density))) < 0) & (density[1:-1] > 0.1 * density.max())
        )

    assert (peaks(0.5), peaks(0.1)) == (3, 1)
    user.wait(lambda: len(view.least_squares.line.points))
    assert np.interp(0.5, *view.least_squares.line.points.T) == pytest.approx(0.5, abs=0.1)
    user.type_into(view.form.controls["components"].box, "5")
    user.wait(lambda: view.report and view.report.gaussians.weights.shape[1] == 5)


@pytest.mark.parametrize("preset", ["mixture-density", "variational"])
def test_every_view_can_show_them(user, preset):
    opened(user, preset, 3)
    for tab in ("Inside", "Compare", "Uncertainty"):
        user.turn_to(tab)
        for view, chip in user.window.stage.page.buttons.items():
            if chip.isVisible():
                user.open_view(tab, view.title)
                assert not user.window.grab().isNull()
    user.turn_to("Judge")
    user.turn_to("Network")
    user.hover(user.on_canvas(user.canvas.diagram.columns[-1].neurons[0].center()))
    assert not user.window.grab().isNull()


def test_the_predict_page_gives_an_interval_that_follows_the_weights(user):
    opened(user, "error-bars", 20)
    user.turn_to("Predict")
    page = user.window.stage.predict
    user.choose(page.interval, "95% interval")
    user.wait(page.bounds.isVisible)
    low, high = (float(each.replace("−", "-")) for each in page.bounds.text().split(" to "))
    assert low <= float(page.answer.text().replace("−", "-")) <= high
    before = page.bounds.text()
    user.press("Ctrl+Shift+R")
    assert page.bounds.isVisible()
    assert page.bounds.text() != before
