"""A fit inside an .nnp file: a description in JSON, and plain arrays."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from engine.classical.algorithm import Algorithm
from engine.classical.estimate import FUNCTIONS, Estimate
from engine.classical.links import LINKS
from engine.common.settings import Settings, one_of
from engine.data.signature import Signature
from engine.experiments.experiment import Experiment
from engine.experiments.methods import MAX_NETWORKS, MAX_PARTS
from engine.files.members import Members, named_arrays, require
from engine.models.classical import ClassicalModel
from engine.models.fit import Fit, Member
from engine.models.network import NetworkModel

# No paths, painted points or lesson: only what shapes the model, reads new rows and decides.
_KEPT_SETTINGS: Any = {
    "title": True,
    "description": True,
    "layers": True,
    "output": True,
    "method": True,
    "decision": True,
    "training": {"loss", "variational", "class_weights"},
    "data": {"missing", "categories"},
}
_NAMES = {kind: name for name, kind in FUNCTIONS.items()}


def settings_of_model(experiment: Experiment) -> dict[str, Any]:
    return experiment.model_dump(include=_KEPT_SETTINGS, exclude_none=True)


class EstimateEntry(Settings):
    function: Annotated[str, one_of(FUNCTIONS)]
    link: Annotated[str, one_of(LINKS)]


class MemberEntry(Settings):
    share: float = Field(gt=0, le=1)
    origin: str
    experiment: dict[str, Any]
    estimates: tuple[EstimateEntry, ...] = ()  # A network has none.
    shortfalls: tuple[str, ...] = ()

    @classmethod
    def of(cls, member: Member, share: float) -> Self:
        entry = cls(
            share=share, origin=member.origin, experiment=settings_of_model(member.experiment)
        )
        if isinstance(member, NetworkModel):
            return entry
        estimates = [
            EstimateEntry(function=_NAMES[type(each.function)], link=each.link)
            for each in member.estimates
        ]
        return entry.changed(estimates=estimates, shortfalls=member.shortfalls)

    def read(self, members: Members, folder: str, signature: Signature) -> Member:
        experiment = Experiment.parse(self.experiment)
        if not isinstance(experiment.method, Algorithm):
            return read_network(
                members, folder, NetworkModel(experiment, signature, self.origin, ())
            )
        row = np.zeros((1, len(signature.inputs.labels)), np.float32)
        features = signature.inputs.one_a_number(row)
        estimates = tuple(
            _read_estimate(members, f"{folder}{number}/", entry, features.shape[1])
            for number, entry in enumerate(self.estimates)
        )
        outputs = len(signature.targets.outcomes or signature.targets.names)
        require(all(len(each.placement) <= max(outputs, 2) for each in estimates))
        # Any other arrays that do not fit together fail here, and are reported as damage.
        answers = np.hstack([each.answers(features) for each in estimates])
        require(answers.shape == (1, outputs))
        return ClassicalModel(experiment, signature, self.origin, estimates, self.shortfalls)


class FitEntry(Settings):
    origin: str
    members: tuple[MemberEntry, ...] = Field(min_length=1, max_length=MAX_PARTS * MAX_NETWORKS)

    @classmethod
    def of(cls, fit: Fit) -> Self:
        return cls(origin=fit.origin, members=tuple(map(MemberEntry.of, fit.members, fit.shares)))

    def read(
        self, members: Members, folder: str, experiment: Experiment, signature: Signature
    ) -> Fit:
        models = tuple(
            entry.read(members, f"{folder}{number}/", signature)
            for number, entry in enumerate(self.members)
        )
        return Fit(experiment, signature, self.origin, models, tuple(e.share for e in self.members))


def fit_arrays(fit: Fit, folder: str) -> Iterator[tuple[str, NDArray[Any]]]:
    for number, member in enumerate(fit.members):
        if isinstance(member, NetworkModel):
            yield from named_arrays(member.weights, f"{folder}{number}/")
            continue
        for index, estimate in enumerate(member.estimates):
            for name, values in (
                estimate.function.arrays | {"placement": estimate.placement}
            ).items():
                yield f"{folder}{number}/{index}/{name}", np.ascontiguousarray(values)


def read_network(members: Members, folder: str, empty: NetworkModel) -> NetworkModel:
    return replace(empty, weights=members.weights(folder, empty.architecture))


def _read_estimate(members: Members, folder: str, entry: EstimateEntry, features: int) -> Estimate:
    def array(name: str) -> NDArray[Any]:
        return members.any_shape(folder + name, (np.int64, np.float32, np.float64))

    kind = FUNCTIONS[entry.function]
    function = kind(**{each.name: array(each.name) for each in fields(kind)})
    require(function.is_sound(features))
    return Estimate(function, entry.link, array("placement"))
