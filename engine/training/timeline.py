"""Earlier moments of a run, to go back to. Between two, training is simply done again."""

from dataclasses import dataclass, replace
from typing import Self

from engine.training.history import History
from engine.training.run import Run
from engine.training.state import Counters, State
from engine.training.trainer import Trainer

BUDGET_BYTES = 190_000_000  # The keyframes, which the moments share, take up to 8 MB more.
MOST_MOMENTS = 300

_REPLAY_MULTIPLICATIONS = 1e9  # about 50 ms


@dataclass(frozen=True)
class _Moment:
    run: Run  # without its history, which the latest run has
    is_exact: bool  # or else it has the weights alone

    @property
    def size(self) -> int:
        """In bytes: the last and the best weights, all memories, and their wrappings."""
        state = self.run.state
        experience = sum(values.nbytes for values in state.experience.values())
        return 4 * self.run.setup.architecture.size * (2 + len(state.slots)) + experience + 20_000


@dataclass(frozen=True)
class Timeline:
    moments: tuple[_Moment, ...] = ()

    @classmethod
    def of(cls, run: Run) -> Self:
        """A timeline from a run's keyframes, which hold weights alone."""
        batches, moments = run.setup.batches_per_epoch, []
        for keyframe in run.state.keyframes:
            if keyframe.epoch < run.state.counters.epoch:
                marks = tuple(mark for mark in run.state.marks if mark.epoch <= keyframe.epoch)
                counters = Counters(
                    epoch=keyframe.epoch,
                    step=min(keyframe.epoch * batches, run.state.counters.step - 1),
                )
                state = State(keyframe.weights, counters=counters, marks=marks)
                moments.append(_Moment(Run(run.setup, state), is_exact=False))
        return cls(tuple(moments)).noting(run)

    @property
    def size(self) -> int:
        return sum(moment.size for moment in self.moments)

    def noting(self, run: Run) -> Self:
        """The timeline with this run as its latest moment. Any later ones are forgotten."""
        moments = list(self.moments)
        while moments and moments[-1].run.epochs_done >= run.epochs_done:
            last = moments[-1].run
            # The end of a stretch stays when an edit follows it: it shows how far replays may go.
            if (
                last.epochs_done == run.epochs_done
                and last.setup is not run.setup
                and len(moments) > 1
                and moments[-2].run.setup is last.setup
            ):
                break
            moments.pop()
        moments.append(
            _Moment(replace(run, state=replace(run.state, history=History(), keyframes=())), True)
        )
        while len(moments) > 2 and (
            len(moments) > MOST_MOMENTS or sum(m.size for m in moments) > BUDGET_BYTES
        ):
            epochs = [moment.run.epochs_done for moment in moments]
            del moments[
                min(range(1, len(moments) - 1), key=lambda i: epochs[i + 1] - epochs[i - 1])
            ]
        return type(self)(tuple(moments))

    def at(self, epoch: int, latest: Run) -> Run:
        """The run at that epoch if it is quickly trained again, or else the nearest moment."""
        before = max(
            (i for i, m in enumerate(self.moments) if m.run.epochs_done <= epoch), default=0
        )
        start, end = self.moments[before], self.moments[min(before + 1, len(self.moments) - 1)]
        setup, gap = start.run.setup, epoch - start.run.epochs_done
        is_quick = gap * setup.epoch_rows * 3 * setup.architecture.work < _REPLAY_MULTIPLICATIONS
        if gap > 0 and start.is_exact and end.run.setup is setup and is_quick:
            trainer = Trainer(_with_past(start.run, latest))
            while trainer.epoch < epoch and not trainer.diverged:  # Stopping rules were waived.
                trainer.advance(last_epoch=epoch)
                trainer.waive_rule()
            return trainer.run()
        return _with_past(
            min(start.run, end.run, key=lambda run: abs(run.epochs_done - epoch)), latest
        )


def _with_past(run: Run, latest: Run) -> Run:
    epoch, keyframes = run.state.counters.epoch, latest.state.keyframes
    fits = run.setup.architecture == latest.setup.architecture
    keyframes = tuple(keyframe for keyframe in keyframes if keyframe.epoch <= epoch and fits)
    return replace(
        run,
        state=replace(run.state, history=latest.state.history.until(epoch), keyframes=keyframes),
    )
