import numpy as np
import pytest
import reference
from helpers import GuardedMemory, dense, dropout, flat, same_weights, shipped, start, trained
from scipy import optimize, stats
from sklearn.linear_model import LogisticRegression

from engine.analysis.plane import make_plane
from engine.analysis.walkthrough import Walkthrough
from engine.common.errors import InputError
from engine.data.sources import load_table
from engine.experiments import editing, layer_edits
from engine.files.saved_run import read_run, save_run
from engine.kernels import memory
from engine.networks.probe import Probe, outputs
from engine.training.edits import apply_edit
from engine.training.trainer import Trainer
from engine.uncertainty.evidence import evidence_study, log_evidence
from engine.uncertainty.laplace import BIAS_SPREAD, Laplace
from engine.uncertainty.predictive import EnsemblePredictive, LaplacePredictive, MixturePredictive
from engine.uncertainty.report import make_report, widened


def at(run, *points):
    return run.dataset.inputs.encode(np.array(points, float).reshape(len(points), -1))


def linear_problem(rows=40, **training):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 3)) @ [[1, 0.5, 0], [0, 1, 0], [0, 0, 0.3]]
    y = x @ [0.4, -0.3, 0.2] + 0.2 + random.normal(0, 0.3, rows)
    data = {"x": x.tolist(), "y": y.tolist(), "split": [1, 0, 0], "scaling": "none"}
    return start(data=data, layers=[], training=training), np.c_[x, np.ones(rows)], y


def marginal(phi, y, alpha, beta):
    """log p(y) of Bayesian linear regression, straight from the joint Gaussian."""
    prior = np.diag([1 / alpha] * 3 + [BIAS_SPREAD**2])
    return stats.multivariate_normal(cov=phi @ prior @ phi.T + np.eye(len(y)) / beta).logpdf(y)


def test_a_mixture_finds_the_three_branches_of_the_inverse_problem():
    run = trained(shipped("mixture-density"), 1000)
    assert run.final_scores()["test"]["loss"] < -0.95
    found = MixturePredictive(run.setup.objective, run.network()).about(at(run, 0.5)).gaussians
    assert np.sort(found.means.ravel()) == pytest.approx([0.21, 0.5, 0.78], abs=0.03)


def test_a_mixtures_loss_mode_and_quantiles_agree_with_its_density():
    run = trained(shipped("mixture-density"), 100)
    objective, dataset = run.setup.objective, run.dataset
    rows, values = dataset.rows(2), np.linspace(-2, 3, 10_001)
    y = outputs(run.network(), dataset.x[rows])
    gaussians = objective.head.distribution(y)
    density = gaussians.density(values, 0)
    actual = dataset.table["y"].values[rows]
    at_truth = [np.interp(t, values, column) for t, column in zip(actual, density.T, strict=True)]
    assert -np.log(at_truth).mean() == pytest.approx(run.final_scores()["test"]["loss"], abs=1e-3)
    modes = objective.head.answers(y)[:, 0]
    assert np.mean(np.abs(modes - values[density.argmax(axis=0)]) < 0.005) > 0.98
    assert run.final_scores()["test"]["rmse"] == pytest.approx(
        np.sqrt(np.mean((modes - actual) ** 2)), rel=1e-4
    )
    below = (density * (values[:, None] < gaussians.quantile(0.9).T)).sum(axis=0) * 0.0005
    assert below == pytest.approx(0.9, abs=0.01)
    drawn = gaussians.sample(np.random.default_rng(0))
    assert stats.kstest(gaussians.share_below(drawn)[:, 0], "uniform").pvalue > 0.05


@pytest.mark.parametrize("bias", [-1e4, -90, 90, 1e4])
def test_a_mixture_stays_finite_however_wild_its_outputs(bias):
    output = {"components": 2, "biases": [bias, -bias] * 3}
    run = start(data={"builtin": "inverse"}, output=output, training={"loss": "mixture"})
    assert np.isfinite(list(run.final_scores()["train"].values())).all()
    trainer = Trainer(run)
    trainer.advance(last_epoch=2)
    assert not trainer.stopped


def test_a_negative_loss_trips_no_rule_that_is_off():
    run = shipped("mixture-density")
    run = apply_edit(run, editing.change(run.experiment, "training", patience=10_000))
    run = trained(run, 400)
    assert run.state.history.curves["train_loss"].min() < -0.5
    assert run.state.counters.epoch == 400


def test_with_no_hidden_layer_laplace_is_bayesian_linear_regression():
    run, phi, y = linear_problem()
    posterior = Laplace(run).fit()
    best = optimize.minimize(lambda logs: -marginal(phi, y, *np.exp(logs)), [0, 0])
    alpha, beta = np.exp(best.x)
    assert (posterior.alpha, posterior.beta) == pytest.approx((alpha, beta), rel=1e-3)
    assert posterior.log_evidence == pytest.approx(-best.fun, abs=1e-3)
    covariance = np.linalg.inv(np.diag([alpha] * 3 + [BIAS_SPREAD**-2]) + beta * phi.T @ phi)
    new = np.array([[0.5, 1, -1, 1], [9, -9, 9, 1]])
    found = posterior.gaussians(new[:, :3].astype(np.float32))
    assert found.mean[:, 0] == pytest.approx(new @ covariance @ phi.T @ y * beta, rel=1e-3)
    variances = 1 / beta + (new @ covariance * new).sum(axis=1)
    assert found.spreads.ravel() ** 2 == pytest.approx(variances, rel=1e-3)


@pytest.mark.parametrize("loss", ["mse", "half_squared"])
def test_a_prior_tied_to_the_penalty_has_its_mode_where_training_ends(loss):
    run, phi, y = linear_problem(loss=loss, l2=0.5, optimizer="levenberg_marquardt")
    posterior = Laplace(run).fit()
    mode = posterior.part.network.architecture.read(posterior.part.network.memory)
    assert flat(mode) == pytest.approx(flat(trained(run, 20).state.weights), abs=1e-3)
    assert posterior.l2 == pytest.approx(0.5)
    ratio = posterior.alpha / posterior.beta
    best = optimize.minimize_scalar(lambda b: -marginal(phi, y, ratio * np.exp(b), np.exp(b)))
    assert posterior.beta == pytest.approx(np.exp(best.x), rel=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_for_classes_the_mode_and_curvature_are_those_of_logistic_regression(classes):
    data = {"builtin": "blobs", "classes": classes, "noise": 0.5, "points": 200, "split": [1, 0, 0]}
    run = start(data=data, layers=[], training={"l2": 0.05})
    posterior, x, t = Laplace(run).fit(), run.dataset.x, run.setup.objective.targets
    network = posterior.part.network
    expected = LogisticRegression(C=1 / (200 * 0.05), tol=1e-9).fit(x, run.dataset.strata)
    assert network.architecture.read(network.memory)[0]["weight"] == pytest.approx(
        expected.coef_, abs=2e-3
    )

    def energy(w):
        w = w.reshape(3, -1)
        weights_refusal = reference.row_losses("cross_entropy", x @ w[:2] + w[2], t).sum()
        return (
            weights_refusal
            + 10 / 2 * np.square(w[:2]).sum()
            + np.square(w[2] / BIAS_SPREAD).sum() / 2
        )

    w = network.memory[posterior.part.free].astype(float)
    steps = 1e-3 * np.eye(len(w))
    curvature = [
        [
            energy(w + a + b) - energy(w + a - b) - energy(w - a + b) + energy(w - a - b)
            for a in steps
        ]
        for b in steps
    ]
    assert np.linalg.inv(posterior.covariance) == pytest.approx(
        np.array(curvature) / 4e-6, abs=2e-3
    )


@pytest.mark.parametrize(
    "layers", [[dense(12)], [dense(40), dense(40)]], ids=["full", "last layer"]
)
def test_intervals_cover_a_noisy_sine_and_widen_beyond_it(layers):
    run = trained(start(data={"builtin": "wave", "points": 300, "noise": 0.15}, layers=layers), 500)
    before, posterior = flat(run.weights()), Laplace(run).fit()
    assert posterior.is_last_layer == (len(layers) == 2)
    assert np.array_equal(before, flat(run.weights()))
    fresh = load_table(run.experiment.data.changed(seed=9, points=3000))
    low, high = posterior.gaussians(run.dataset.inputs.encode_table(fresh)).interval(0.95)
    assert 0.9 < np.mean((low[:, 0] < fresh["y"].values) & (fresh["y"].values < high[:, 0])) < 0.99
    far = np.diff(posterior.gaussians(at(run, -12, 12)).interval(0.95), axis=0)
    assert far.min() > 2 * np.median(high - low)


def test_the_boundary_fades_away_from_the_data():
    run = trained(start(data={"builtin": "moons", "points": 200}, layers=[dense(8)]), 300)
    predictive, far = LaplacePredictive(Laplace(run).fit()), at(run, (30, -5), (-30, 5), (0, 40))
    plain = run.setup.head.answers(outputs(run.network(), far))
    assert plain.max(axis=1).min() > 0.99
    assert predictive.about(far).chances.max(axis=1).mean() < 0.9


def test_the_evidence_prefers_the_width_that_is_needed():
    run = start(
        data={"builtin": "circles", "points": 200}, layers=[dense(8)], training={"epochs": 200}
    )
    study = evidence_study(run.setup)
    evidence = {
        s["layers.*.units"]: log_evidence(t)
        for s, t in zip(study.settings[::3], study.trials[::3], strict=True)
    }
    assert max(evidence, key=evidence.get) >= 3
    assert evidence[4] > evidence[2] + 10


def test_variational_weights_come_close_to_the_exact_posterior():
    settings = {"variational": True, "prior_spread": 0.2, "batch_size": "all", "warm_up": 0}
    schedule = {"schedule": "cosine", "schedule_epochs": 20_000, "schedule_factor": 0.01}
    run, phi, y = linear_problem(**settings, **schedule)
    (found,) = trained(run, 20_000).state.weights
    precision = np.eye(4) / 0.2**2 + phi.T @ phi / found["noise"][0]
    means = np.linalg.solve(precision, phi.T @ y / found["noise"][0])
    assert np.append(found["weight"], found["bias"]) == pytest.approx(means, abs=0.01)
    spreads = np.exp(np.append(found["weight_log_spread"], found["bias_log_spread"]))
    assert spreads == pytest.approx(
        precision.diagonal() ** -0.5, rel=0.1
    )  # as a factorised one has
    assert np.sqrt(found["noise"][0]) == pytest.approx(0.3, rel=0.2)


def test_going_variational_keeps_the_fit_and_saves_and_resumes_exactly(tmp_path):
    run = trained(shipped("fit-a-curve"), 20)
    switched = apply_edit(
        run, editing.change(run.experiment, "training", variational=True, clip=1.0)
    )
    assert switched.showing("last").final_scores() == run.showing("last").final_scores()
    wider = apply_edit(switched, layer_edits.change_layer(switched.experiment, 0, units=30))
    assert wider.state.weights[1]["weight_log_spread"].max() == -5
    save_run(halfway := trained(wider, 5), tmp_path / "a.nnp")
    assert same_weights(trained(read_run(tmp_path / "a.nnp"), 5), trained(wider, 10))
    back = apply_edit(halfway, editing.change(halfway.experiment, "training", variational=False))
    assert back.showing("last").final_scores() == halfway.showing("last").final_scores()


@pytest.mark.parametrize(
    "training", [{"loss": "hinge"}, {"loss": "mse", "optimizer": "levenberg_marquardt"}]
)
def test_variational_training_refuses_what_it_cannot_mean(training):
    with pytest.raises(InputError, match="ariational"):
        start(training={"variational": True, **training})


def test_drop_connect_drops_its_share_of_weights_and_their_gradients():
    run = start(layers=[dense(60), dense(50, drop_connect=0.3)])
    walk, own = Walkthrough(run, 0), run.state.weights[1]["weight"]
    mask = walk.traces[1].weights["weight"] / own
    assert np.unique(mask.round(4)) == pytest.approx([0, 1 / 0.7], abs=1e-4)
    assert np.mean(mask == 0) == pytest.approx(0.3, abs=0.03)
    oracle = reference.Network([trace.weights for trace in walk.traces], ["tanh", "tanh", "linear"])
    expected = oracle.gradients(
        "cross_entropy", run.dataset.x[:1].astype(float), run.setup.objective.targets[:1]
    )
    expected[1]["weight"] *= mask
    assert flat(walk.gradients) == pytest.approx(flat(expected), abs=1e-6)
    assert run.final_scores() == start(layers=[dense(60), dense(50)]).final_scores()


@pytest.mark.parametrize(
    "layers", [[dense(9), dropout(0.5)], [dense(9, "linear", drop_connect=0.5)]]
)
def test_a_thinned_network_is_the_same_for_every_row_and_they_average_to_the_whole(layers):
    run = start(layers=layers)
    probe = Probe(run.network(), np.ones((150, 2), np.float32), is_sampling=True)
    members = np.array([probe.run(sample)[-1][0] for sample in range(4000)])
    assert np.ptp(members, axis=1).max() == 0
    whole = outputs(run.network(), np.ones((1, 2), np.float32))[0, 0]
    assert abs(members.mean() - whole) < 0.06 * members.std()


@pytest.mark.parametrize("units", [1, 16, 37])
def test_drawn_weights_and_mixtures_stay_in_their_buffers(units, monkeypatch):
    guarded = GuardedMemory(np.full(1024, np.nan))
    monkeypatch.setattr(memory, "_aligned_zeros", guarded.allocate)
    for loss in ("mse", "mixture"):
        training = {"loss": loss, "variational": True, "batch_size": 70}
        run = start(
            data={"builtin": "hills"}, layers=[dense(units, drop_connect=0.1)], training=training
        )
        assert trained(run, 2).state.counters.epoch == 2
    assert guarded.is_intact()


@pytest.mark.parametrize(
    "name", ["variational", "error-bars", "penguins", "forecast", "convolution"]
)
def test_calibration_is_measured_on_each_kind_of_data(name):
    run = shipped(name)
    run = trained(run, min(run.experiment.training.epochs, 600 if name == "variational" else 30))
    is_drawn = name == "variational"
    predictive = (
        EnsemblePredictive(run.setup, [run.weights()])
        if is_drawn
        else LaplacePredictive(Laplace(run).fit())
    )
    found = make_report(run.setup, predictive, widened(make_plane(run.dataset), 0.3))
    assert np.abs(np.diff(found.calibration)).mean() < 0.2
    assert bool(len(found.lines)) != run.dataset.is_shaped
