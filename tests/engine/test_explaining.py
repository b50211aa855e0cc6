"""Shapley contributions, the profiler's curves and the search, against values known otherwise."""

import itertools
from contextvars import copy_context
from dataclasses import dataclass, replace
from threading import Event

import numpy as np
import pytest
from helpers import dense, start, write
from tables import rentals_csv

from engine.analysis.explaining.background import background_rows
from engine.analysis.explaining.factors import factors_of, row_settings
from engine.analysis.explaining.outcome import Outcome
from engine.analysis.explaining.profiler import Profiler
from engine.analysis.explaining.shapley import Shapley
from engine.common.errors import InputError
from engine.common.jobs import CANCELLING
from engine.common.progress import Cancelled
from engine.data.split import TRAIN, VALIDATION


@dataclass
class Formula:
    function: object

    def answers(self, x):
        return self.function(x.astype(float))[:, None]


def numbers(tmp_path, count, **data):
    """Columns of quarters from -2 to 2, which reach the model unchanged."""
    values = np.random.default_rng(0).integers(-8, 9, (300, count + 1)) / 4
    lines = [[*(f"c{n}" for n in range(count)), "y"], *values.tolist()]
    file = write(tmp_path, "".join(",".join(map(str, line)) + "\n" for line in lines))
    data = {"coding": "plain", "scaling": "none", "task": "regression", "target": "y", **data}
    return start(data={"file": str(file), **data}).dataset


def rentals(tmp_path, **data):
    file = write(tmp_path, rentals_csv())
    data = {"file": str(file), "target": "rent", "coding": "rich", "split_by": "rows", **data}
    return start(data=data, layers=[dense(8)])


def held_out(dataset, count=3):
    return dataset.inputs.cells(dataset.table.keep(dataset.rows(VALIDATION)[:count]))


def by_every_order(predict, row, background):
    """Shapley's own definition: the mean gain over all the orders in which columns can join."""
    effects, orders = np.zeros(len(row)), list(itertools.permutations(range(len(row))))
    for order in orders:
        mixed = background.copy()
        before = predict(mixed).mean()
        for column in order:
            mixed[:, column] = row[column]
            effects[column] += (after := predict(mixed).mean()) - before
            before = after
    return effects / len(orders)


@pytest.mark.parametrize("count", [1, 5, 12, 300])
def test_a_linear_models_effects_are_its_weights_times_the_departures(tmp_path, count):
    dataset, weights = numbers(tmp_path, count), np.linspace(-3, 2, count)
    shapley = Shapley.of(Formula(lambda x: x @ weights + 7), dataset)
    mean = shapley.background.mean(axis=0)
    for row in [*held_out(dataset, 1), shapley.background[3]]:
        found = shapley.explain(row, Outcome())
        assert found.effects == pytest.approx(weights * (row - mean), abs=1e-9)
        assert found.baseline == pytest.approx(mean @ weights + 7)
        assert found.prediction == pytest.approx(row @ weights + 7)


def test_the_glove_game_has_its_textbook_values(tmp_path):
    """Two left gloves and a right one, of which a pair is worth 1."""
    game = Formula(lambda x: np.minimum(x[:, 0] + x[:, 1], x[:, 2]))
    shapley = replace(Shapley.of(game, numbers(tmp_path, 3)), background=np.zeros((1, 3)))
    assert shapley.explain(np.ones(3), Outcome()).effects == pytest.approx([1 / 6, 1 / 6, 2 / 3])


@pytest.mark.parametrize(("acting", "tolerance"), [(2, 1e-9), (4, 0.08)])
def test_sampled_orders_are_exact_for_pairs_and_close_beyond(tmp_path, acting, tolerance):
    model, dataset = Formula(lambda x: x[:, :acting].prod(axis=1) + x[:, 3]), numbers(tmp_path, 12)
    shapley, row = Shapley.of(model, dataset), np.full(12, 1.5)
    exact = by_every_order(model.function, row[:4], shapley.background[:, :4])
    found = shapley.explain(row, Outcome()).effects
    assert not shapley.is_exact
    assert np.abs(found[:4] - exact).max() < tolerance * np.abs(exact).max()
    assert not found[4:].any()
    assert np.array_equal(found, Shapley.of(model, dataset).explain(row, Outcome()).effects)


@pytest.mark.parametrize("data", [{}, {"scaling": "whiten"}, {"features": ["area*floor", "area"]}])
def test_dates_lists_categories_and_gaps_are_one_column_each(tmp_path, data):
    run = rentals(tmp_path, **data)
    model, inputs = run.model(), run.dataset.inputs
    assert {each.kind for each in inputs.inputs} == {"category", "moment", "ticks", "tamed"}
    shapley, row = Shapley.of(model, run.dataset), held_out(run.dataset)[0]
    row[inputs.names.index("area")] = np.nan
    known = {}

    def predict(cells):
        if (key := cells.tobytes()) not in known:
            known[key] = model.answers(inputs.encode(cells))
        return known[key]

    found = shapley.explain(row, Outcome())
    assert found.effects == pytest.approx(
        by_every_order(predict, row, shapley.background), abs=1e-2
    )
    assert found.baseline + found.effects.sum() == pytest.approx(found.prediction, rel=1e-12)


def test_the_background_is_of_training_rows_and_nearer_their_mean_than_chance(tmp_path):
    dataset = numbers(tmp_path, 6)
    rows, train = background_rows(dataset), dataset.rows(TRAIN)
    assert len(set(rows) & set(train)) == 64
    miss = dataset.x[rows].mean(axis=0) - dataset.x[train].mean(axis=0)
    assert np.abs(miss).max() < dataset.x.std() / 8 / 3


def test_the_profiler_draws_ranks_and_climbs_a_known_surface(tmp_path):
    def hill(x):
        return x[:, 2] * 9 - (x[:, 0] - 0.5) ** 2 - (x[:, 0] - x[:, 3]) ** 2 / 4

    dataset, row = numbers(tmp_path, 4), np.array([-1.0, np.nan, 50, 0])
    profiler = Profiler(Formula(hill), dataset, factors := factors_of(dataset), Outcome())
    levels = factors[0].levels
    assert profiler.curves(np.zeros(4), [0, 2])[0] == pytest.approx(
        -((levels - 0.5) ** 2) - levels**2 / 4
    )
    assert np.argsort(-profiler.importance).tolist() == [2, 0, 3, 1]
    *_, (_, highest) = profiler.search(row, 1)
    *_, (_, lowest) = profiler.search(row, -1)
    assert highest[[0, 2, 3]].tolist() == [0.5, 2, 0.5]
    assert lowest[[0, 2, 3]].tolist() == [-2, -2, 2]
    assert np.isfinite(highest).all()


def test_values_are_spelled_and_typed_as_in_the_file_and_stay_in_range(tmp_path):
    dataset = rentals(tmp_path).dataset
    factors = {each.name: each for each in factors_of(dataset)}
    for factor, cell in zip(factors.values(), row_settings(dataset, 1), strict=True):
        assert factor.parse(factor.spell(cell)) == pytest.approx(cell)
    listed, area, town = factors["listed"], factors["area"], factors["town"]
    assert listed.spell(listed.parse("2023-03-04")) == "2023-03-04"
    assert all(len(listed.spell(level)) == 10 for level in listed.levels)
    assert area.parse("1e9") == dataset.signature.table.by_name["area"].span[1]
    assert town.spell(town.parse("york")) == "York"
    for factor in (listed, area, town):
        with pytest.raises(InputError, match="takes values such as"):
            factor.parse("Paris")


def test_a_cancelled_job_gives_up_an_explanation(tmp_path):
    shapley, event = Shapley.of(Formula(lambda x: x.sum(axis=1)), numbers(tmp_path, 3)), Event()
    context = copy_context()
    context.run(CANCELLING.set, event)
    assert context.run(shapley.explain, np.ones(3), Outcome()).prediction
    event.set()
    with pytest.raises(Cancelled):
        context.run(shapley.explain, np.ones(3), Outcome())
