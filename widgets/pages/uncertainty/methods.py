"""The pages of the uncertainty methods that average over several networks."""

from dataclasses import replace

from engine.common.jobs import Job
from engine.data.split import TRAIN
from engine.experiments import editing, layer_edits
from engine.experiments.training import Training
from engine.training.run import Run
from engine.uncertainty.laplace import laplace_refusal
from engine.uncertainty.report import UncertaintyReport
from engine.views.snapshot import Snapshot
from widgets.pages.uncertainty.view import Refusal, UncertaintyView
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.forms import SettingsForm
from widgets.toolkit.text import tip
from widgets.toolkit.wording import number


class LaplaceView(UncertaintyView):
    """A Gaussian over the weights, fitted to the loss's curvature at its minimum."""

    def __init__(self) -> None:
        link = (
            "An L2 penalty is a Gaussian prior on the weights: its precision α is the penalty "
            "times the number of training rows, and for numbers also over the noise's variance."
        )
        self.prior = Choice(
            "Prior",
            link,
            "The evidence finds α from the data alone.",
            options={True: "Prior from the L2 penalty", False: "Prior from the evidence"},
        )
        self.take_button = button(
            "", tip("Train with this penalty", link), self._take_penalty, "small"
        )
        super().__init__(self.prior, self.take_button)
        self.prior.chosen.connect(self.refresh)

    def refusal(self, run: Run) -> Refusal | None:
        reason = laplace_refusal(run.setup)
        return Refusal(reason) if reason else super().refusal(run)

    def plan(self, snapshot: Snapshot) -> Job:
        self.prior.setVisible(snapshot.run.experiment.training.l2 > 0)
        return replace(self.question(snapshot), ties_prior=self.prior.value).laplace

    def clear(self) -> None:
        super().clear()
        self.take_button.hide()

    def explain(self, report: UncertaintyReport) -> str:
        posterior, scaler = report.posterior, report.plane.dataset.targets.scaler
        assert posterior is not None
        self.take_button.setText(f"Set the L2 penalty to {number(posterior.l2, 2)}")
        self.take_button.setVisible(self.prior.isHidden() or not self.prior.value)
        noise = scaler and scaler.spread[self.target.value] * posterior.beta**-0.5
        whose = "the last layer's " if posterior.is_last_layer else ""
        is_sample = posterior.rows < len(report.plane.dataset.rows(TRAIN))
        return (
            "A copy of the weights was taken to a minimum. "
            + (f"A sample of {posterior.rows:,} rows" if is_sample else "The data")
            + f" pins down {posterior.well_determined:.0f} of {whose}{len(posterior.covariance):,} "
            f"parameters. Prior ±{number(posterior.alpha**-0.5, 2)}, "
            + (f"noise ±{number(noise, 2)}, " if isinstance(noise, float) else "")
            + f"log evidence {number(posterior.log_evidence, 4)}."
        )

    def _take_penalty(self) -> None:
        if self.report and self.report.posterior:
            l2 = float(f"{self.report.posterior.l2:.2g}")
            self.edited.emit(lambda e: editing.change(e, "training", l2=l2, weight_decay=0.0))


class VariationalView(UncertaintyView):
    """Train a Gaussian for each dense weight. The edges of the network then show their spread."""

    def __init__(self) -> None:
        self.form = SettingsForm(Training, ("variational", "prior_spread", "warm_up"))
        super().__init__(*self.form.widgets)
        self.form.changed.connect(
            lambda key, value: self.edited.emit(
                lambda e: editing.change(e, "training", **{key: value})
            )
        )

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        self.form.show_settings(run.experiment.training)

    def refusal(self, run: Run) -> Refusal | None:
        if run.setup.head.gives_distribution:
            return Refusal(
                "With the mixture loss, Mixture shows the answer of the weights' means.",
                "Use plain weights",
                lambda e: editing.change(e, "training", variational=False),
            )
        if run.setup.is_variational:
            return super().refusal(run)
        return Refusal(
            "This network has one value for each weight. Switch it over, and press Play.",
            "Train variationally",
            lambda e: editing.change(e, "training", variational=True),
        )

    def plan(self, snapshot: Snapshot) -> Job:
        return self.question(snapshot).draws

    def explain(self, report: UncertaintyReport) -> str:
        return f"The average of {report.networks} networks, drawn from the weights' Gaussians."


class DropoutView(UncertaintyView):
    """Dropout trains many thinned networks at once. Leave it on, and they can vote."""

    def refusal(self, run: Run) -> Refusal | None:
        if any(layer.is_random for layer in run.experiment.unrolled.layers):
            return super().refusal(run)
        if not any(layer.edges for layer in run.experiment.unrolled.layers):
            return Refusal("This network has no hidden layer to thin.")
        return Refusal(
            "This network has no dropout or DropConnect.",
            "Add dropout",
            lambda e: layer_edits.set_dropout(e, 0.1),
        )

    def plan(self, snapshot: Snapshot) -> Job:
        return self.question(snapshot).draws

    def explain(self, report: UncertaintyReport) -> str:
        return f"The average of {report.networks} thinned networks."


class SeedsView(UncertaintyView):
    """The plain comparison: train the same network from several seeds, and let them vote."""

    def __init__(self) -> None:
        super().__init__()
        self.right.addWidget(self.start_button)

    def refusal(self, run: Run) -> Refusal | None:
        return None

    def depends_on(self, snapshot: Snapshot) -> object:
        return snapshot.run.experiment

    def plan(self, snapshot: Snapshot) -> Job:
        return self.question(snapshot).seeds

    def explain(self, report: UncertaintyReport) -> str:
        return f"The average of {report.networks} networks, each trained from its own seed."
