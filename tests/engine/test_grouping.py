import numpy as np
import onnxruntime
import pytest
from helpers import same_weights, start, trained, write
from scipy.stats import multivariate_normal
from sklearn import cluster, mixture

from engine.analysis.grouping.descriptions import describe_groups
from engine.analysis.grouping.unusual import unusual_rows
from engine.common.errors import InputError
from engine.comparing.race import Race
from engine.comparing.trials import Trial
from engine.data.builtin import SHIPPED
from engine.experiments import editing
from engine.files.onnx_export import onnx_model
from engine.files.saved_run import read_run, save_run
from engine.grouping.norm import Gaussian
from engine.heads.grouping import parameters_of
from engine.training.edits import apply_edit
from engine.training.painting import Sketch

KINDS = "k_means", "gaussian_mixture", "som"


def grouping(kind="k_means", data=None, **method):
    data = (data or {"builtin": "penguins"}) | {"task": "clustering"}
    return start(data=data, method={"kind": kind, **method})


def penguins_with(folder, *measurements):
    lines = SHIPPED["penguins"].path.read_text("utf-8").splitlines()
    cells = lines[1].split(",")
    first = next(n for n, name in enumerate(lines[0].split(",")) if "bill" in name)
    for each in measurements:
        lines.append(",".join([*cells[:first], *map(str, each), *cells[first + 4 :]]))
    return {"file": str(write(folder, "\n".join(lines)))}


def test_a_mixture_finds_the_penguins_species_and_describes_them():
    run = trained(grouping("gaussian_mixture"), 200)
    assert (len(run.dataset.input_names), run.experiment.method.groups) == (4, 3)
    assert run.final_scores()["train"]["agreement"] > 0.9
    found = describe_groups(run.model(), run.dataset)
    (gentoo,) = (each for each in found.groups if "species is Gentoo (100%)" in each.traits)
    assert gentoo.share == pytest.approx(124 / 344, abs=0.005)
    assert any(trait.startswith("high flipper") and "(216)" in trait for trait in gentoo.traits)


def test_round_by_round_it_ends_where_scikit_learn_does():
    run = grouping(data={"builtin": "iris"}, groups=4, start="random")
    x, first = run.dataset.x.astype(float), parameters_of(run.weights())
    theirs = cluster.KMeans(4, init=first["centres"], n_init=1, tol=0).fit(x)
    assert trained(run, 100).final_scores()["train"]["loss"] * 150 == pytest.approx(theirs.inertia_)
    run = trained(grouping("gaussian_mixture", {"builtin": "iris"}, groups=2), 200)
    theirs = mixture.GaussianMixture(2, reg_covar=1e-4, random_state=0).fit(x)
    assert run.final_scores()["train"]["loss"] == pytest.approx(-theirs.score(x), abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("builtin", ["wine", "digits"])
def test_it_resumes_exactly_and_exports_its_groups(kind, builtin):
    run = grouping(kind, {"builtin": builtin}, groups=3)
    whole, dataset = trained(run, 3), run.dataset
    assert same_weights(trained(trained(run, 1), 2), whole)
    numbers = dataset.inputs.raw(dataset.table).astype(np.float32)
    session = onnxruntime.InferenceSession(onnx_model(whole.model()))
    assert (
        np.mean(session.run(None, {"numbers": numbers})[0] == whole.model().members(dataset.x) + 1)
        > 0.995
    )


def test_neighbours_on_a_self_organising_map_are_near():
    run = trained(grouping("som", {"x": np.random.default_rng(0).random((900, 2)).tolist()}), 50)
    places = run.model().answers(run.dataset.x)[:, 2:]
    mapping = np.linalg.lstsq(np.c_[places, np.ones(900)], run.dataset.x)
    assert mapping[1].sum() / run.dataset.x.size < 0.06  # The map explains 94% of where rows lie.


def test_it_suggests_how_many_and_says_when_there_are_none():
    def found(data):
        run = grouping(data=data)
        return describe_groups(run.model(), run.dataset)

    assert (found({"builtin": "grid"}).survey.best, found({"builtin": "ring"}).are_real) == (
        25,
        True,
    )
    random = np.random.default_rng(0)
    for x in (random.random((900, 2)), random.normal(size=(300, 5)) @ random.normal(size=(5, 5))):
        assert "no real groups" in found({"x": x.tolist()}).verdict
    verdicts = {
        found(
            {"x": (random.normal(size=(200, 4)) + np.repeat([[0], [2]], 100, 0)).tolist()}
        ).are_real
        for _ in range(6)
    }
    assert verdicts == {True, None}  # Two clouds that touch are never denied.


def test_a_saved_run_still_describes_its_groups_in_the_columns_left_out(tmp_path):
    run = trained(grouping(data=penguins_with(tmp_path), groups=3), 20)
    save_run(run, tmp_path / "run.nnp")
    before, after = (
        [group.text for group in describe_groups(each.model(), each.dataset).groups]
        for each in (run, read_run(tmp_path / "run.nnp"))
    )
    assert before == after
    assert any("species is Gentoo" in text for text in after)


@pytest.mark.parametrize("copies", [1, 4])
def test_usual_values_in_an_impossible_combination_rank_first(tmp_path, copies):
    dataset = grouping(
        data=penguins_with(tmp_path, *[(39, 20, 226, 3100)] * copies), groups=3
    ).dataset
    first = unusual_rows(dataset).worst[0]
    assert dataset.row_number(first.row) == 345
    assert "flipper" in first.columns[0]


def test_a_wild_value_is_ranked_and_spoils_no_group(tmp_path):
    run = trained(grouping("gaussian_mixture", penguins_with(tmp_path, (39, 18, 190, 3.7e6))), 200)
    assert run.final_scores()["train"]["agreement"] > 0.9
    assert "is 3.7e+06" in unusual_rows(run.dataset).worst[0].reason


def test_a_gap_gets_its_conditional_mean():
    random = np.random.default_rng(0)
    axes = np.linalg.qr(random.normal(size=(5, 3)))[0].T * np.sqrt([0.99, 0.9, 0.5])[:, None]
    gaussian, x = Gaussian(np.zeros(5), axes, 0.1, 0.0), random.normal(size=(2, 5))
    spread = 0.1 * np.linalg.inv(np.eye(5) - axes.T @ axes)
    logs = multivariate_normal(cov=spread).logpdf(x)
    assert np.diff(gaussian.surprise(x)) == pytest.approx(-np.diff(logs))
    expected = spread[:2, 2:] @ np.linalg.solve(spread[2:, 2:], x[0, 2:])
    x[0, :2] = np.nan
    assert gaussian.filled(x)[0, :2] == pytest.approx(expected)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("x", [[[1, 2]], [[1, 2]] * 9, [[n / 3] for n in range(9)]])
def test_the_smallest_data_gives_finite_answers(kind, x):
    inputs = ["x1", "x2"] if len(x[0]) == 2 else None
    run = trained(grouping(kind, {"x": x, "inputs": inputs}, groups=3), 3)
    assert np.isfinite(run.model().answers(run.dataset.x)).all()
    assert sum(
        each.share for each in describe_groups(run.model(), run.dataset).groups
    ) == pytest.approx(1)


def test_it_is_switched_on_painted_raced_and_left():
    run = start(data={"builtin": "blobs", "classes": 3})
    run = trained(apply_edit(run, editing.set_unsupervised(run.experiment, "clustering")), 5)
    assert (run.experiment.method.kind, run.experiment.method.groups) == ("k_means", 3)
    painted = apply_edit(run, Sketch.of(run.setup, (-6, 6, -6, 6)).painted([(0, 0)], 0).edit(""))
    assert (len(painted.dataset.x), same_weights(painted, run)) == (601, True)
    _, runners = next(Race(run.setup, "method.kind", KINDS, None).job(None))
    assert [each.summary.drawn.count for each in runners] == [3, 3, 3]
    assert Trial.of(run.setup, {"method.groups": 2}, (0, 1))().drawn.count == 2
    back = apply_edit(run, editing.set_unsupervised(run.experiment, None))
    assert back.experiment.layers == start().experiment.layers
    with pytest.raises(InputError, match="clustering"):
        start(method={"kind": "som"})


@pytest.mark.parametrize("task", ["clustering", "generation", "reconstruction"])
def test_a_column_of_ticks_is_left_out_where_inputs_must_be_numbers(tmp_path, task):
    rows = "".join(f"{n * 1.5},{n * n % 17}.5,{'1' if n % 3 else ''},{n}.25\n" for n in range(40))
    path = write(tmp_path, "a,b,paid,c\n" + rows)
    assert "paid" not in start(data={"file": str(path), "task": task}).dataset.input_names
