"""Training in a thread of its own, so that the window never waits for it."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from engine.common.progress import Cancelled
from engine.common.workers import usable_cores
from engine.networks.activations import ACTIVATIONS
from engine.training.run import Run, Which
from engine.training.trainer import FOREVER, Trainer
from engine.training.warmup import compile_elsewhere
from engine.views.observers import Observer, observer_of
from engine.views.snapshot import Snapshot, Viewpoint
from widgets.panels.palette import FIRST_ACTIVATIONS
from widgets.panels.transport import USUAL_SPEED

FRAME_SECONDS = 1 / 60
_SLICE_SECONDS, _THOROUGH_SECONDS = 0.008, 0.4
_SLOW_EPOCH = 2e9  # multiplications


@dataclass(frozen=True)
class Orders:
    """What the window wants. The thread reads the latest between slices of training."""

    run: Run
    generation: int = 0  # counts the runs that have been handed over
    viewpoint: Viewpoint = Viewpoint()  # noqa: RUF009  (It is immutable.)
    speed: float = USUAL_SPEED  # epochs a second
    playing: bool = False
    presses: int = 0  # of Play, so that a press is noticed even if a pause before it was not
    steps: tuple[str, ...] = ()  # each "epoch" or "batch" asked for since the run was handed over


@dataclass(frozen=True)
class Frame:
    orders: Orders
    snapshot: Snapshot
    has_all_steps: bool
    stopped: str  # why training has just stopped by itself, if it has


class LiveTraining(QObject):
    """The window's handle on the training thread. Its signals arrive in the window's thread."""

    snapshot_ready = Signal(object)
    stopped = Signal(str)
    playing_changed = Signal(bool)
    speed_changed = Signal(float)
    compiling = Signal(float)
    failed = Signal(object)
    _frame_ready = Signal(object)

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.may_play: Callable[[], bool] = lambda: True  # A lesson can hold it back.
        self.orders = Orders(run)
        self.changed, self.frame_shown = threading.Event(), threading.Event()
        self.frame_shown.set()
        self.is_closing = self.has_failed = False
        self._shown = run
        self._fulfilled: Orders | None = None
        self._frame_ready.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=_Worker(self).work, name="training", daemon=True)

    @property
    def is_up_to_date(self) -> bool:
        """Whether the last frame shown has all that was asked for."""
        return self._fulfilled is self.orders

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self.is_closing = True
        self.changed.set()
        if self._thread.is_alive():
            self._thread.join()

    def load(self, run: Run) -> None:
        self._shown, self.has_failed = run, False
        if run.fit and self.orders.playing:
            self._order(playing=False)
            self.playing_changed.emit(False)
        self._order(run=run, generation=self.orders.generation + 1, steps=())

    def set_viewpoint(self, changes: dict[str, Any]) -> None:
        self._order(viewpoint=replace(self.orders.viewpoint, **changes))

    def set_speed(self, speed: float) -> None:
        self._order(speed=max(speed, 0.001))
        self.speed_changed.emit(speed)

    def set_playing(self, playing: bool) -> None:
        # Scoring a large network's epoch cannot be broken off. So that Pause need not wait for it,
        # the moment on screen becomes the run, and the few batches since are done again later.
        setup = self._shown.setup
        playing = playing and setup.is_live and self.may_play()
        is_slow = setup.architecture.work * len(setup.dataset.parts) > _SLOW_EPOCH
        if (playing and self.has_failed) or (is_slow and self.orders.playing and not playing):
            self._order(playing=False)
            self.load(self._shown)
        self._order(playing=playing, presses=self.orders.presses + playing)
        self.playing_changed.emit(playing)

    def step(self, size: str) -> None:
        self.set_playing(False)
        self._order(steps=(*self.orders.steps, size))

    def publish(self, frame: Frame) -> None:
        self.frame_shown.clear()
        self._frame_ready.emit(frame)

    def _order(self, **changes: Any) -> None:
        self.orders = replace(self.orders, **changes)
        self.changed.set()

    def _receive(self, frame: Frame) -> None:
        try:
            if frame.orders.generation == self.orders.generation and not self.is_closing:
                has_stopped = frame.stopped and frame.orders.presses == self.orders.presses
                self._shown = frame.snapshot.run
                if has_stopped:
                    self.set_playing(False)
                self._fulfilled = frame.orders if frame.has_all_steps else None
                self.snapshot_ready.emit(frame.snapshot)
                if has_stopped:
                    self.stopped.emit(frame.stopped)
        finally:
            self.frame_shown.set()
            self.changed.set()


class _Worker:
    """The training thread's loop. It publishes a frame only when the last has been shown."""

    def __init__(self, live: LiveTraining) -> None:
        self._live = live
        self._orders = replace(live.orders, generation=-1)
        self._trainer: Trainer
        self._observer: Observer | None = None
        self._steps_taken = self._step_target = 0
        self._owed_batches, self._paid_at, self._next_frame = 0.0, 0.0, 0.0
        self._next_thorough = 0.0
        self._is_stale = self._is_halted = False
        self._stopped = ""
        self._shown: Which | None = None

    def work(self) -> None:
        live = self._live
        while not live.is_closing:
            live.changed.clear()
            orders = live.orders
            try:
                self._follow(orders)
                is_busy = self._train()
                self._publish()
            except Cancelled:
                return
            except Exception as error:  # The window keeps its run, and an edit or undo may help.
                live.has_failed = True
                live.failed.emit(error)
                while live.orders.generation == orders.generation and not live.is_closing:
                    time.sleep(FRAME_SECONDS)
                continue
            if not is_busy and not live.is_closing:
                is_idle = not self._is_stale and (self._is_halted or not orders.playing)
                live.changed.wait(
                    None if is_idle else max(self._next_frame - time.perf_counter(), 0.002)
                )

    def _follow(self, orders: Orders) -> None:
        old = self._orders
        is_new_run = orders.generation != old.generation
        if is_new_run or orders.viewpoint != old.viewpoint:
            if self._observer and not is_new_run:
                self._observer = self._observer.turned_to(orders.viewpoint)
            else:
                self._observer = observer_of(orders.run.setup, orders.viewpoint, self._observer)
            self._is_stale, self._next_thorough = True, 0.0
        if is_new_run and self._observer:
            self._trainer = Trainer(orders.run, usable_cores() - 1)  # One is left for painting.
            self._steps_taken = self._step_target = 0
            self._shown = orders.run.shown
            icons = {each.forward for each in list(ACTIVATIONS.values())[:FIRST_ACTIVATIONS]}
            kernels = self._trainer.kernels() | self._observer.kernels() | icons
            compile_elsewhere(kernels, self._report_compiling)
            self._trainer.advance(0)
        if is_new_run or orders.presses != old.presses:
            self._trainer.waive_rule()  # Play goes on past a rule that has stopped it.
            self._is_halted, self._stopped, self._paid_at = False, "", time.perf_counter()
        if orders.presses != old.presses or len(orders.steps) > len(old.steps):
            self._shown = "last"  # Training goes on from the last weights.
        has_paused = old.playing and not orders.playing and not is_new_run and not self._is_halted
        if has_paused and orders.speed >= 2:  # End on a whole epoch, if that takes no time.
            self._advance(FOREVER, math.ceil(self._trainer.run().epochs_done))
        self._is_stale |= orders is not old
        self._orders = orders

    def _report_compiling(self, done: float) -> None:
        if self._live.is_closing:
            raise Cancelled
        self._live.compiling.emit(done)

    def _train(self) -> bool:
        """Do one slice of work, and say whether more is waiting."""
        orders, trainer = self._orders, self._trainer
        if self._steps_taken < len(orders.steps):
            if not self._step_target:
                self._step_target = trainer.epoch + 1
            is_batch = orders.steps[self._steps_taken] == "batch"
            self._advance(1 if is_batch else FOREVER, self._step_target)
            if is_batch or trainer.epoch == self._step_target or trainer.stopped:
                self._steps_taken, self._step_target = self._steps_taken + 1, 0
            return True
        if not orders.playing or self._is_halted:
            return False
        now, rate = time.perf_counter(), orders.speed * trainer.batches_per_epoch
        owed = self._owed_batches + rate * max(now - self._paid_at, 1e-9)
        self._owed_batches, self._paid_at = min(owed, 1 + 0.1 * rate, 1e12), now
        if self._owed_batches < 1:
            return False
        planned, first_step = orders.run.experiment.training.epochs, trainer.step
        last_epoch = planned if trainer.epoch < planned else FOREVER
        wanted = int(self._owed_batches)
        self._advance(wanted, last_epoch)
        done = trainer.step - first_step
        self._owed_batches = (self._owed_batches - done) if rate < 1e12 else 0.0
        if trainer.epoch == last_epoch and not trainer.stopped:
            self._halt("epochs")
        return done < wanted

    def _advance(self, batches: int, last_epoch: int) -> None:
        self._trainer.advance_for(_SLICE_SECONDS, batches, last_epoch=last_epoch)
        self._is_stale, self._shown = True, self._shown or "last"
        if self._trainer.stopped:
            self._halt(self._trainer.stopped)

    def _halt(self, reason: str) -> None:
        """Note that training has ended by itself, and show the weights that the run is to keep."""
        self._is_halted, self._stopped, self._shown = True, reason, None

    def _publish(self) -> None:
        began = time.perf_counter()
        if (
            self._observer
            and self._is_stale
            and began >= self._next_frame
            and self._live.frame_shown.is_set()
        ):
            is_moving = self._orders.playing and not self._is_halted
            thorough = not is_moving or began >= self._next_thorough
            is_stepping = self._steps_taken < len(self._orders.steps)
            snapshot = self._observer.observe(
                self._trainer.run().showing(self._shown),
                thorough=thorough,
                in_haste=is_moving or is_stepping,
            )
            frame = Frame(
                self._orders, snapshot, self._steps_taken == len(self._orders.steps), self._stopped
            )
            self._is_stale, self._stopped = False, ""
            self._live.publish(frame)
            # A large network is pictured less often, so that most of the time goes to training.
            cost = time.perf_counter() - began
            if thorough:
                self._next_thorough = began + max(_THOROUGH_SECONDS, 4 * cost)
            else:
                self._next_frame = began + max(FRAME_SECONDS, 3 * cost if cost > 0.012 else 0)
