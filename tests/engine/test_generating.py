import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from helpers import dense, flat, same_weights, shipped, start, trained, write
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from engine.analysis.diagnosis import diagnose
from engine.analysis.generating.duel import duel
from engine.analysis.generating.halves import with_class
from engine.analysis.plane import make_plane
from engine.common.errors import InputError
from engine.data.builtin import SHAPES
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments import editing, layer_edits
from engine.experiments.keys import with_changes
from engine.files.onnx_export import onnx_model
from engine.files.saved_run import read_run, save_run
from engine.generative.fidelity import Yardstick
from engine.generative.method import halves
from engine.kernels.memory import allocate
from engine.kernels.program import Program
from engine.models.generator import Drawing, Generator
from engine.networks.layers import Dense
from engine.networks.network import Network
from engine.networks.probe import outputs
from engine.training.edits import apply_edit
from engine.training.generating import generator_of, plan_batch
from engine.training.painting import Sketch
from engine.training.setup import Setup
from engine.training.timeline import Timeline
from engine.training.trainer import Trainer

RECORDED = json.loads((Path(__file__).parents[1] / "recorded/generators.json").read_text("utf-8"))
KINDS = "diffusion", "vae", "gan"


def generating(kind="diffusion", data=None, seed=0, method=None, **more):
    data = {"builtin": "ring"} if data is None else data
    data = data | {"task": "generation", "seed": seed}
    return start(seed=seed, data=data, method={"kind": kind, **(method or {})}, **more)


def finished(run):
    return trained(run, run.experiment.training.epochs)


def drawn(run, count=2000, **options):
    pieces = list(Generator.of(run.model()).pieces(count, 5, **options))
    return tuple(np.concatenate(each) for each in zip(*pieces, strict=True))


def modes_and_share(run, centres, spread):
    distances = cdist(drawn(run)[0], centres)
    is_near = distances.min(axis=1) < 3 * spread
    counts = np.bincount(distances.argmin(axis=1)[is_near], minlength=len(centres))
    return int(np.sum(counts > 0.2 * len(is_near) / len(centres))), is_near.mean()


class RecordedNoise:
    """Hands out the draws that PyTorch had, in order."""

    def __init__(self, feed, draws):
        self._feed, self._draws = feed, iter(draws)

    def normal(self, out):
        table = np.array(next(self._draws), np.float32)
        return self._feed.gather(out.reshape(-1, self._feed.lanes), table)

    uniform = normal


def in_pytorch_order(network):
    parts = (
        halves(network) if any(e.ends_network for e in network.architecture.layers) else [network]
    )
    return [
        v for part in parts for each in part.architecture.views(part.memory) for v in each.values()
    ]


@pytest.mark.parametrize("name", RECORDED["cases"])
def test_losses_and_gradients_are_pytorchs(name):
    case, data = RECORDED["cases"][name], {key: RECORDED[key] for key in "xy"}
    data |= {"scaling": "none", "split": [1, 0, 0]}
    method = case["method"] | {"smoothing": 0.0}
    setup = generating(data=data, method=method, layers=case["layers"]).setup
    network, values = Network(setup.architecture), iter(case["weights"])
    for view in in_pytorch_order(network):
        view[...] = np.fromiter(values, float, view.size).reshape(view.shape)
    generator, rows = generator_of(setup, network), np.arange(len(RECORDED["x"]))

    def run_phases(is_learning):
        feed, tally = setup.architecture.feed(), np.zeros(len(case["losses"]))
        fetch, batch = plan_batch(
            generator, setup.dataset, feed, np.ones(1, np.int64), is_learning=is_learning
        )
        batch = replace(batch, noise=RecordedNoise(feed, case["draws"]))
        slopes, found = Network(setup.architecture, allocate(len(network.memory))), []
        for phase in generator.method.plan_learning(network, batch, slopes.memory, tally):
            steps = [*fetch, *phase.forward, *(phase.backward if is_learning else [])]
            Program([feed.over(rows, steps), *phase.finish]).run()
            own = in_pytorch_order(slopes)[2 * phase.layers.start : 2 * phase.layers.stop]
            found.append(np.concatenate([each.ravel() for each in own]))
        return tally / len(rows), found

    assert run_phases(is_learning=False)[0] == pytest.approx(case["losses"], rel=1e-4)
    for ours, theirs in zip(run_phases(is_learning=True)[1], case["gradients"], strict=True):
        assert np.abs(ours - theirs).max() < 1e-4 * np.abs(theirs).max()


@pytest.mark.parametrize("kind", KINDS)
def test_a_resumed_or_rewound_run_has_exactly_the_weights_of_an_unbroken_one(kind, tmp_path):
    first = generating(kind, {"builtin": "moons"}, training={"batch_size": 24})
    whole, trainer = trained(first, 3), Trainer(first)
    trainer.advance(257)
    save_run(trainer.run(), tmp_path / "run.nnp")
    trainer = Trainer(read_run(tmp_path / "run.nnp"), cores=2)
    trainer.advance(last_epoch=3)
    resumed = trainer.run()
    assert same_weights(resumed, whole)
    assert np.array_equal(flat(resumed.weights()), flat(whole.weights()))
    for name, curve in whole.state.history.curves.items():
        assert np.array_equal(resumed.state.history.curves[name], curve)
    earlier = Timeline.of(first).noting(whole).at(1, whole)
    assert same_weights(earlier, trained(first, 1))


@pytest.mark.long
def test_diffusion_finds_all_of_the_grid_with_its_true_spread():
    run = finished(generating(data={"builtin": "grid", "points": 6000}))
    centres = np.array(SHAPES["grid"].centres)
    modes, share = modes_and_share(run, centres, 0.05)
    assert modes == 25
    assert share > 0.93
    assert np.median(cdist(drawn(run)[0], centres).min(axis=1)) == pytest.approx(0.059, rel=0.15)


@pytest.mark.parametrize(("kind", "least"), [("gan", 0.75), ("vae", 0.6)])
@pytest.mark.long
def test_the_defaults_find_a_ring_in_a_files_own_units(kind, least, tmp_path):
    centres = np.array(SHAPES["ring"].centres)
    x = np.random.default_rng(0).normal(np.resize(centres, (6000, 2)), 0.05) * 300 + 5000
    path = write(tmp_path, "east,north\n" + "\n".join(f"{a:.2f},{b:.2f}" for a, b in x))
    run = finished(generating(kind, {"file": str(path)}))
    modes, share = modes_and_share(run, centres * 300 + 5000, 0.05 * 300)
    assert modes == 8
    assert share > least


@pytest.mark.long
def test_digits_are_recognised_as_their_class_and_are_no_copies():
    run = finished(generating(data={"builtin": "digits"}))
    dataset, (samples, classes) = run.dataset, drawn(run, 600)
    train, test = (dataset.raw_inputs(dataset.rows(part)) for part in (TRAIN, TEST))
    classifier = SVC().fit(train, dataset.sample_classes[dataset.rows(TRAIN)])
    assert np.mean(classifier.predict(samples) == classes) > 0.9
    assert np.median(cdist(samples, train).min(1)) > np.median(cdist(test, train).min(1))
    assert set(np.unique(samples)) <= set(range(17))


@pytest.mark.long
def test_mode_collapse_is_named_and_its_remedy_works():
    run = trained(shipped("mode-collapse"), 30)
    diagnosis = diagnose(run)
    assert diagnosis.name == "mode collapse"
    mended = finished(apply_edit(run, diagnosis.remedy(run.experiment)))
    before, after = (e.final_scores([TEST])["test"]["coverage"] for e in (run, mended))
    assert before < 0.7 < after
    assert diagnose(mended) is None


def test_scores_are_those_of_their_definitions():
    random = np.random.default_rng(0)
    real, train, samples = (random.normal(size=(n, 3)).astype(np.float32) for n in (150, 400, 150))
    samples = 1.5 * samples
    is_inside = cdist(samples, real) <= np.sort(cdist(real, real), axis=1)[:, 5]
    scores = Yardstick(real, train).scores(samples)
    assert scores["realism"] == pytest.approx(is_inside.any(axis=1).mean())
    assert scores["coverage"] == pytest.approx(is_inside.any(axis=0).mean())


@pytest.mark.parametrize("width", [2, 30])
def test_copies_are_told_from_new_rows_and_from_blurred_ones(width):
    random = np.random.default_rng(0)
    real, train, new = (random.normal(size=(n, width)).astype(np.float32) for n in (500, 1500, 800))
    measure = Yardstick(real, train).scores
    assert measure(new)["copying"] < 0.06
    assert measure(0.6 * new)["copying"] < 0.12
    assert measure(train[:800])["quality"] < 0.01
    assert measure(np.vstack([train[:400], new[:400]]))["copying"] == pytest.approx(0.5, abs=0.08)


def test_the_test_rows_have_no_say_in_training_or_in_the_best_weights():
    x = np.random.default_rng(0).normal(size=(90, 2))
    parts, runs = np.arange(90) % 3, []
    for shift in (0, 50):
        points = (x + shift * (parts == TEST)[:, None]).tolist()
        runs.append(trained(generating("gan", {"x": points, "parts": parts.tolist()}), 3))
    assert same_weights(*runs)
    assert runs[0].final_scores([VALIDATION]) == runs[1].final_scores([VALIDATION])


def test_a_table_keeps_its_whole_numbers_and_learns_no_heap_of_filled_gaps(tmp_path):
    random = np.random.default_rng(0)
    ages = np.where(np.arange(900) % 2, random.normal(20, 2, 900), random.normal(60, 2, 900))
    lines = (
        f"{'' if n % 3 == 0 else round(age, 1)},{n % 4},{random.exponential():.3f}"
        for n, age in enumerate(ages)
    )
    path = write(tmp_path, "age,children,debt\n" + "\n".join(lines))
    run = trained(generating(data={"file": str(path)}), 15)
    age, children, debt = drawn(run)[0].T
    assert np.isin(children, range(4)).all()
    assert debt.min() >= 0
    assert np.mean((age > 23.5) & (age < 56.5)) < 0.15
    assert any("300 rows with a gap" in notice for notice in run.dataset.notices)


@pytest.mark.parametrize(
    "method",
    [{"process": "flow"}, {"kind": "vae"}, {"kind": "vae", "grain": False}, {"kind": "gan"}],
)
@pytest.mark.parametrize("builtin", ["ring", "penguins"])
def test_onnx_gives_the_same_samples(method, builtin):
    run = trained(generating(data={"builtin": builtin}, method=method), 1)
    generator = Generator.of(run.model())
    seeds, session = generator.seeds(50), onnxruntime.InferenceSession(onnx_model(run.model()))
    given = {"noise": seeds.noise} | ({"class": seeds.classes} if generator.space.classes else {})
    ours = generator.finished(Drawing(generator, seeds).run())
    assert np.isclose(session.run(None, given)[0], ours, rtol=1e-3, atol=1e-3).mean() > 0.99


def test_onnx_diffusion_draws_its_own_noise_on_the_way():
    run = trained(generating(data={"builtin": "ring", "points": 3000}), 10)
    noise = np.random.default_rng(0).normal(size=(2000, 2)).astype(np.float32)
    (theirs,) = onnxruntime.InferenceSession(onnx_model(run.model())).run(None, {"noise": noise})
    ours, theirs = (cdist(x, SHAPES["ring"].centres).min(axis=1) for x in (drawn(run)[0], theirs))
    assert np.median(theirs) == pytest.approx(np.median(ours), rel=0.15)


def test_the_push_on_a_sample_is_the_way_down_the_generators_loss():
    run = trained(generating("gan"), 2)
    generator = Generator.of(run.model())
    found, judge = duel(generator, make_plane(run.dataset), 0), halves(generator.network)[1]

    def loss(x):
        return np.logaddexp(0, -outputs(judge, with_class(generator, x, 0))[:, 0].astype(float))

    slopes = [(loss(found.samples - h) - loss(found.samples + h)) / 2e-3 for h in np.eye(2) * 1e-3]
    assert np.median(np.abs(np.transpose(slopes) - found.pushes)) < 0.02 * found.pushes.std()


def test_each_of_a_gans_networks_learns_only_in_its_own_turn():
    run = generating("gan", method={"discriminator_rate": 0.0}, training={"weight_decay": 0.1})
    cut = next(n for n, each in enumerate(run.experiment.layers, 1) if each.ends_network)
    before, after = run.state.weights, trained(run, 1).state.weights
    assert np.array_equal(flat(before[cut:]), flat(after[cut:]))
    assert not np.array_equal(flat(before[:cut]), flat(after[:cut]))


def test_edits_keep_the_weights_and_the_junction_stays():
    run = trained(generating("vae"), 2)
    wider = apply_edit(run, layer_edits.change_layer(run.experiment, 2, units=3))
    assert np.array_equal(wider.state.weights[2]["weight"][:2], run.state.weights[2]["weight"])
    deeper = apply_edit(run, layer_edits.insert_layer(run.experiment, 4, Dense()))
    assert trained(deeper, 1).state.counters.epoch == 3
    with pytest.raises(InputError, match="exactly one Code layer"):
        apply_edit(run, layer_edits.delete_layer(run.experiment, 2))
    with pytest.raises(InputError, match="from the encoder into the decoder"):
        apply_edit(run, layer_edits.add_skip(run.experiment, 2, 4, layer_edits.Add()))


def test_fewer_steps_leave_the_training_as_it_is():
    run = trained(generating(), 2)
    edited = apply_edit(run, editing.change(run.experiment, "method", steps=4))
    assert same_weights(trained(edited, 1), trained(run, 1))


def test_points_painted_after_the_rate_has_fallen_are_learnt():
    run = finished(generating(training={"epochs": 10}))
    spot = np.random.default_rng(0).normal(0, 0.05, (200, 2))
    painted = apply_edit(run, Sketch.of(run.setup, (-3, 3, -3, 3)).painted(spot, 0).edit("Paint"))
    assert same_weights(painted, run)
    samples = drawn(trained(painted, 5))[0]
    assert np.mean(np.hypot(*samples.T) < 0.3) == pytest.approx(0.25, abs=0.08)


def test_a_preset_gets_the_methods_usual_value_only_for_what_it_leaves_open():
    run = generating("gan", training={"epochs": 10, "optimizer": "adam"}, layers=[dense(7)])
    training, layers = run.experiment.training, run.experiment.layers
    assert (training.optimizer, training.batch_size, training.schedule_epochs) == ("adam", 256, 10)
    assert [layer.kind for layer in layers] == ["dense", "sample", "dense"]
    other = Setup(with_changes(run.experiment, {"method.kind": "vae"}), run.dataset)
    assert other.experiment == generating("vae").experiment


@pytest.mark.parametrize(
    ("preset", "message"),
    [
        ({"method": {"kind": "gan"}}, "needs data.task to be generation"),
        ({"layers": [{"kind": "code"}]}, "the method here has one"),
        ({"data": {"builtin": "ring"}, "training": {"loss": "mae"}}, "loss is not for Diffusion"),
        ({"data": {"builtin": "ring"}, "layers": [{"kind": "conv"}]}, "rows are plain lists"),
        (
            {"data": {"builtin": "ring"}, "method": {"kind": "decision_tree"}},
            "the task here is generation",
        ),
    ],
)
def test_what_does_not_go_together_is_refused(preset, message):
    with pytest.raises(InputError, match=message):
        start(**preset)
