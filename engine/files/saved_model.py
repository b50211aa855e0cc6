"""A model without its data: exported as an .nnp file of its own, or taken from a saved run."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from engine.common.errors import naming
from engine.data.signature import Signature
from engine.experiments.experiment import Experiment
from engine.files.fits import FitEntry, fit_arrays, read_network, settings_of_model
from engine.files.manifest import RUN_FORMAT, Manifest
from engine.files.members import Members, named_arrays, opened, require, write_arrays
from engine.files.outputs import Kind, kind_of
from engine.files.preset import check_format, parse_preset
from engine.files.saved_run import FITS, HAND_IN_MEMBER, MODEL_MEMBER, read_run
from engine.heads.grouping import GroupEnds
from engine.models.fit import Fit
from engine.models.groups import Background, GroupModel
from engine.models.network import NetworkModel
from engine.models.predictor import Predictor

_BACKGROUND = "background/"


def model_content(model: Predictor) -> bytes:
    described = {
        "format": RUN_FORMAT,
        "experiment": settings_of_model(model.experiment),
        "signature": model.signature.model_dump(),
        "origin": model.origin,
    }
    if isinstance(model, Fit):
        described["fit"], arrays = FitEntry.of(model).model_dump(), fit_arrays(model, "fit/")
    else:
        assert isinstance(model, NetworkModel)
        arrays = named_arrays(model.weights, "weights/")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MODEL_MEMBER, json.dumps(described, indent=1))
        write_arrays(archive, "", dict(arrays))
        if isinstance(model, GroupModel):
            write_arrays(archive, _BACKGROUND, model.background().arrays)
    return content.getvalue()


def is_model_file(path: Path) -> bool:
    """Whether it is an exported model, rather than a run with its data."""
    with naming(path):
        return path.is_file() and kind_of(path) == Kind.MODEL


def read_model(path: Path) -> Predictor:
    """The model that predicts. A saved run's data is left unread, unless it says what is usual."""
    with opened(path) as members:
        if MODEL_MEMBER in members:
            return _exported_model(members)
        values: dict[str, Any] = (
            {"format": 1} if HAND_IN_MEMBER in members else json.loads(members.content("run.json"))
        )
        if values["format"] != 1 and values["problem"]["task"] != "clustering":
            return _model_of_run(members, Manifest.read(values), path.parent)
    return read_run(path).final_model()


def _exported_model(members: Members) -> Predictor:
    values = json.loads(members.content(MODEL_MEMBER))
    check_format(values["format"], RUN_FORMAT)
    about = Experiment.parse(values["experiment"]), Signature.parse(values["signature"])
    if "fit" in values:
        return FitEntry.parse(values["fit"]).read(members, "fit/", *about)
    model = read_network(members, "weights/", NetworkModel(*about, str(values["origin"]), ()))
    if not isinstance(model.ends, GroupEnds):
        return model
    known = Background.of_arrays(lambda name: members.any_shape(_BACKGROUND + name, (np.float64,)))
    grouping = GroupModel(*about, model.origin, model.weights, lambda: known)
    rows = np.random.default_rng(0).normal(size=(100, len(about[1].inputs.names)))
    require(bool(np.isfinite(grouping.answers(rows.astype(np.float32))).all()))
    return grouping


def _model_of_run(members: Members, manifest: Manifest, folder: Path) -> Predictor:
    experiment = parse_preset(members.content("preset.toml"), folder)
    signature = Signature.parse({key: getattr(manifest, key) for key in Signature.model_fields})
    for name in reversed(FITS):
        if entry := getattr(manifest, name):
            return FitEntry.read(entry, members, f"{name}/", experiment, signature)
    empty = NetworkModel(experiment, signature, manifest.origin, ())
    return read_network(members, f"{manifest.which}/", empty)
