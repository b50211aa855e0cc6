"""A model without its data: exported as an .nnp file of its own, or taken from a saved run."""

import io
import json
import zipfile
from pathlib import Path

from engine.common.errors import naming
from engine.data.signature import Signature
from engine.experiments.experiment import Experiment
from engine.files.fits import FitEntry, fit_arrays, read_network, settings_of_model
from engine.files.manifest import RUN_FORMAT, Manifest
from engine.files.members import Members, named_arrays, opened, write_arrays
from engine.files.outputs import Kind, kind_of
from engine.files.preset import check_format, parse_preset
from engine.files.saved_run import FITS, MODEL_MEMBER, read_run
from engine.models.fit import Fit
from engine.models.network import NetworkModel
from engine.models.predictor import Predictor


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
    return content.getvalue()


def is_model_file(path: Path) -> bool:
    """Whether it is an exported model, rather than a run with its data."""
    with naming(path):
        return path.is_file() and kind_of(path) == Kind.MODEL


def read_model(path: Path) -> Predictor:
    """The model that predicts. A saved run's data is left unread."""
    with opened(path) as members:
        if MODEL_MEMBER in members:
            return _exported_model(members)
        if (values := json.loads(members.content("run.json")))["format"] != 1:
            return _model_of_run(members, Manifest.read(values), path.parent)
    return read_run(path).final_model()


def _exported_model(members: Members) -> Predictor:
    values = json.loads(members.content(MODEL_MEMBER))
    check_format(values["format"], RUN_FORMAT)
    about = Experiment.parse(values["experiment"]), Signature.parse(values["signature"])
    if "fit" in values:
        return FitEntry.parse(values["fit"]).read(members, "fit/", *about)
    return read_network(members, "weights/", NetworkModel(*about, str(values["origin"]), ()))


def _model_of_run(members: Members, manifest: Manifest, folder: Path) -> Predictor:
    experiment = parse_preset(members.content("preset.toml"), folder)
    signature = Signature.parse({key: getattr(manifest, key) for key in Signature.model_fields})
    for name in reversed(FITS):
        if entry := getattr(manifest, name):
            return FitEntry.read(entry, members, f"{name}/", experiment, signature)
    empty = NetworkModel(experiment, signature, manifest.origin, ())
    return read_network(members, f"{manifest.which}/", empty)
