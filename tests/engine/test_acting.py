import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from helpers import dense, dropout, flat, same_weights, shipped, start, trained

from engine.agents.diary import Diary
from engine.agents.experience import Experience
from engine.agents.method import Kit
from engine.analysis.acting.last_update import last_update
from engine.analysis.acting.maps import best_choices, exact_map, map_of
from engine.analysis.diagnosis import diagnose
from engine.common.errors import InputError
from engine.comparing.race import Race
from engine.comparing.trials import Trial
from engine.data.split import TEST, VALIDATION
from engine.experiments import editing, layer_edits
from engine.experiments.keys import with_changes
from engine.files.onnx_export import onnx_model
from engine.files.saved_run import read_run, save_run
from engine.kernels.memory import allocate, scalars
from engine.kernels.noise import add_scaled
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.networks.layers import Dense
from engine.networks.probe import outputs
from engine.training.divergence import explain_divergence
from engine.training.edits import apply_edit
from engine.training.timeline import Timeline
from engine.training.trainer import Trainer
from engine.worlds import WORLDS
from engine.worlds.rollout import Rollout

RECORDED = json.loads((Path(__file__).parents[1] / "recorded/agents.json").read_text("utf-8"))
KINDS = "ppo", "reinforce", "dqn", "q_learning"


def acting(world, kind, method=None, rows=None, **more):
    data = {"environment": world, "map": rows}
    return start(data=data, method={"kind": kind, **(method or {})}, **more)


def finished(run):
    return trained(run, run.experiment.training.epochs)


def fresh_return(run):
    return run.final_scores([TEST])["test"]["return"]


@pytest.mark.parametrize("case", RECORDED["cases"], ids=lambda case: case["method"]["kind"])
def test_updates_are_pytorchs(case):
    run = acting("cart_pole", "", case["method"], layers=[dense(5)])
    network, values, rows = run.network(), iter(case["start"]), RECORDED["transitions"]
    views = [
        view for layer in network.architecture.views(network.memory) for view in layer.values()
    ]
    for view in views:
        view[...] = np.fromiter(values, float, view.size).reshape(view.shape)
    world, gradients, updates = WORLDS["cart_pole"], allocate(len(network.memory)), np.ones(1, int)
    descent = add_scaled(network.memory, network.memory, gradients, scalars(1, -RECORDED["rate"]))
    rollout, experience = Rollout(world, network, 1, 0), Experience({})
    lent = experience, len(rows), gradients, Program([descent]), updates, 0, np.zeros(2)
    memory, learn = run.experiment.method.plan_learning(Kit(world, network, rollout, *lent))
    memory.table[: len(rows)], memory.stored[0] = rows, len(rows)
    for _ in range(2 if case["method"]["kind"] == "reinforce" else case["rounds"]):
        Program(learn).run()  # REINFORCE waits for its second episode.
    assert np.concatenate([v.ravel() for v in views]) == pytest.approx(case["weights"], abs=2e-5)


@pytest.mark.parametrize(("kind", "expected"), [("ppo", [0.1, 0.2, 0.7]), ("dqn", [0.1, 0.1, 0.8])])
def test_exploring_takes_each_action_as_often_as_it_should(kind, expected):
    method = acting("acrobot", kind, {"exploration": 0.3}).experiment.method
    feed, scores = Feed(20_000), allocate(3, 20_000)
    scores[:] = np.log([[0.1], [0.2], [0.7]])
    Program(method.plan_exploring(scores, feed, np.array([100.0]))).run()
    assert np.bincount(scores.argmax(axis=0)) / 20_000 == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("cart-pole", 475),
        ("acrobot", -100),
        ("mountain-car", -120),
        ("cliff-walking", -13),
        ("grid", 0.8),
    ],
)
@pytest.mark.long
def test_a_preset_solves_its_world_and_is_left_in_peace(name, least):
    returns = []
    for seed in range(3):
        run = shipped(name, seed)
        for _ in range(5):
            run = trained(run, run.experiment.training.epochs // 5)
            assert diagnose(run) is None
        if (returns := [*returns, fresh_return(run)])[-1] >= least:
            break
    assert returns[-1] >= least


def test_q_learning_ends_at_the_exact_answer_on_the_lake():
    run, lake = finished(shipped("frozen-lake")).showing("last"), WORLDS["frozen_lake"]
    learnt, exact = map_of(run.setup.ends, run.network(), lake.axes), exact_map(lake, 0.99)
    assert learnt.values[0] == pytest.approx(exact.values[0], abs=0.03)
    assert best_choices(lake, learnt, exact) >= (10, 11)


@pytest.mark.parametrize("kind", KINDS)
def test_the_time_limit_is_no_end(kind):
    """Walled in, it pays 0.01 a step for ever, and so every state is worth −0.01 / (1 − γ).

    Were the time limit an end, it would be above −0.34.
    """
    training = {"epochs": 150, "learning_rate": 0.5 if kind == "q_learning" else 0.01}
    method = {"discount": 0.98} | ({"target_period": 10} if kind == "dqn" else {})
    run = finished(acting("grid", kind, method, ["S#"], layers=[], training=training))
    value = map_of(run.setup.ends, run.showing("last").network(), (0,)).values[0]
    assert value == pytest.approx(-0.5, abs=0.06)


def test_each_update_of_the_table_is_the_textbooks():
    trainer, table = Trainer(shipped("cliff-walking")), np.zeros((48, 4))
    for _ in range(400):
        trainer.advance(1)
        update = last_update(trainer.run())
        here, there = (int(update.before[0]), update.action), int(update.after[0])
        table[here] += 0.5 * (update.reward + table[there].max() - table[here])
        assert update.now[update.action] == pytest.approx(table[here], rel=1e-5)
    assert pytest.approx(table, rel=1e-5) == trainer.run().state.weights[0]["weight"].T


@pytest.mark.parametrize("kind", KINDS)
def test_a_resumed_or_rewound_run_has_exactly_the_weights_of_an_unbroken_one(kind, tmp_path):
    layers = [] if kind == "q_learning" else [dense(6), dropout(0.1)]
    first = acting("frozen_lake" if kind == "q_learning" else "cart_pole", kind, layers=layers)
    whole, trainer = trained(first, 4), Trainer(first)
    trainer.advance(first.setup.batches_per_epoch * 3 // 2 + 1)
    save_run(trainer.run(), tmp_path / "run.nnp")
    resumed = trained(opened := read_run(tmp_path / "run.nnp"), 4 - opened.state.counters.epoch)
    assert same_weights(resumed, whole)
    assert not same_weights(resumed, first)
    for name, curve in whole.state.history.curves.items():
        assert np.array_equal(resumed.state.history.curves[name], curve)
    for name, values in whole.state.experience.items():
        assert np.array_equal(resumed.state.experience[name], values)
    assert same_weights(Timeline.of(first).noting(whole).at(2, whole), trained(first, 2))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("wild", [-1e18, 1e18])
def test_experience_from_a_damaged_file_stays_within_its_buffers(kind, wild):
    run = trained(acting("grid", kind), 1)
    experience = {n: np.full_like(v, wild) for n, v in run.state.experience.items()}
    trainer = Trainer(replace(run, state=replace(run.state, experience=experience)))
    trainer.advance(last_epoch=3)
    assert np.isfinite(flat(trainer.run().state.weights)).all()


def test_the_list_of_episodes_spans_a_long_run():
    run = trained(shipped("frozen-lake"), 60)
    diary = Diary.of(run.state.experience)
    epochs, returns = diary.returns.T
    assert (diary.steps, diary.episodes > 8000, 1024 < len(epochs) <= 2048) == (60 * 2048, 1, 1)
    assert np.all(np.diff(epochs) > 0)
    assert (epochs[0], epochs[-1]) == pytest.approx((0, 60), abs=0.2)
    late = run.state.history.curves["train_return"][30:].mean()
    assert returns[epochs > 30].mean() == pytest.approx(late, abs=0.05)


def test_no_score_comes_from_the_episodes_that_chose_the_weights():
    run = trained(acting("acrobot", "ppo"), 10)
    scores = run.final_scores([VALIDATION, TEST])
    chosen_by = run.state.history.curves["validation_return"][run.state.best.epoch]
    assert len({chosen_by, scores["validation"]["return"], scores["test"]["return"]}) == 3


def test_a_painted_wall_is_walked_round_and_what_was_learnt_is_kept():
    run = trained(acting("grid", "q_learning", rows=["S..G", "...."]), 20)
    assert fresh_return(run) == pytest.approx(0.98)
    painted = apply_edit(run, editing.paint_cell(run.experiment, 2, "#"))
    assert same_weights(painted, run)
    assert fresh_return(painted) == pytest.approx(-1)
    assert fresh_return(trained(painted, 20)) == pytest.approx(0.96)
    assert editing.paint_cell(run.experiment, 5, "S").experiment.data.map == ("...G", ".S..")


def test_layers_and_memory_can_be_changed_while_it_learns():
    run = trained(acting("cart_pole", "dqn"), 2)
    for edit in (
        lambda e: layer_edits.insert_layer(e, 1, Dense()),
        lambda e: editing.change(e, "method", replay=0),
        lambda e: editing.change(e, "method", replay=500, target_period=0),
    ):
        run = trained(apply_edit(run, edit(run.experiment)), 1)
    assert Diary.of(run.state.experience).steps == 5 * 2048


def test_dqn_without_a_target_network_runs_away_and_is_told_why():
    trainer = Trainer(acting("cart_pole", "dqn", {"target_period": 0}))
    trainer.advance(last_epoch=15)
    run = trainer.run()
    found = explain_divergence(run) if trainer.diverged else diagnose(run)
    assert found.remedy(run.experiment).experiment.method.target_period == 200


def test_a_short_sighted_agent_is_told_to_raise_its_discount():
    run = trained(acting("grid", "q_learning", {"discount": 0.0}), 20)
    assert (diagnosis := diagnose(run)).name == "short sight"
    assert fresh_return(finished(apply_edit(run, diagnosis.remedy(run.experiment)))) > 0.8


@pytest.mark.parametrize(("world", "kind"), [("acrobot", "ppo"), ("cliff_walking", "dqn")])
def test_onnx_scores_each_action_from_the_observations(world, kind):
    run, world = trained(acting(world, kind), 2), WORLDS[world]
    seen = world.observations(world.typical_states(60)).astype(np.float32)
    session = onnxruntime.InferenceSession(onnx_model(run.model()))
    ours = outputs(run.network(), world.inputs(seen))[:, : len(world.actions)]
    assert session.run(None, {"numbers": seen})[0] == pytest.approx(ours, abs=1e-4)


def test_a_race_has_three_seeds_of_each():
    setup = acting("cart_pole", "ppo", training={"epochs": 2}).setup
    *_, (_, runners) = Race(setup, "method.discount", [0.5, 0.99], None).job(None, 0.01)
    for runner in runners:
        scores = [run.final_scores([VALIDATION])["validation"]["return"] for run in runner.seeds]
        assert [run.experiment.seed for run in runner.seeds] == [0, 1, 2]
        assert (runner.summary.score, runner.spread) == pytest.approx(
            (np.mean(scores), np.std(scores, ddof=1))
        )


@pytest.mark.parametrize("world", ["cart_pole", "grid"])
def test_a_trial_can_come_back_from_a_worker(world):
    outcome = Trial.of(acting(world, "ppo", training={"epochs": 1}).setup, {}, (0, 1))()
    sent = pickle.loads(pickle.dumps(outcome)).drawn
    assert sent.states.world.dynamics == WORLDS[world].dynamics
    assert np.array_equal(sent.values, outcome.drawn.values)


def test_another_world_or_other_data_gets_a_network_of_its_own():
    run = acting("frozen_lake", "q_learning")
    moved = apply_edit(run, editing.choose_world(run.experiment, "cliff_walking"))
    assert moved.experiment.training == acting("cliff_walking", "q_learning").experiment.training
    moved = apply_edit(run, editing.choose_world(run.experiment, "cart_pole"))
    assert (moved.experiment.method.kind, len(moved.experiment.layers)) == ("ppo", 2)
    back = apply_edit(moved, editing.choose_builtin(moved.experiment, "moons"))
    assert back.experiment.layers == start().experiment.layers
    assert not with_changes(
        start().experiment.changed(layers=[]), {"data.environment": "grid"}
    ).has("layers")


@pytest.mark.parametrize(
    ("preset", "message"),
    [
        ({"data": {}, "method": {"kind": "dqn"}}, "needs a world to act in"),
        ({"method": {"kind": "q_learning"}}, "needs a world of cells"),
        ({"method": {"kind": "gan"}}, "to be generation"),
        ({"method": {"kind": "decision_tree"}}, "the task here is reinforcement"),
        ({"layers": [{"kind": "batch_norm"}]}, "Use layer norm"),
        ({"training": {"loss": "mse"}}, "loss is not for PPO"),
    ],
)
def test_what_does_not_go_together_is_refused(preset, message):
    with pytest.raises(InputError, match=message):
        start(**{"data": {"environment": "cart_pole"}} | preset)
