"""A model without its data: exported as an .nnp file of its own, or taken from a saved run."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

from engine.common.errors import naming
from engine.data.signature import Signature
from engine.experiments.experiment import Experiment
from engine.files.manifest import RUN_FORMAT, Manifest
from engine.files.members import Members, named_arrays, opened, write_arrays
from engine.files.outputs import Kind, kind_of
from engine.files.preset import check_format, parse_preset
from engine.files.saved_run import MODEL_MEMBER, read_run
from engine.models.network import NetworkModel

# No paths, painted points or lesson: only what shapes the network, reads new rows and decides.
_KEPT_SETTINGS = {
    "title": True,
    "description": True,
    "layers": True,
    "output": True,
    "decision": True,
    "training": {"loss", "variational"},
    "data": {"missing", "categories"},
}


def model_content(model: NetworkModel) -> bytes:
    described = {
        "format": RUN_FORMAT,
        "experiment": model.experiment.model_dump(include=_KEPT_SETTINGS, exclude_none=True),  # type: ignore[arg-type]
        "signature": model.signature.model_dump(),
        "origin": model.origin,
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MODEL_MEMBER, json.dumps(described, indent=1))
        write_arrays(archive, "weights/", dict(named_arrays(model.weights)))
    return content.getvalue()


def is_model_file(path: Path) -> bool:
    """Whether it is an exported model, rather than a run with its data."""
    with naming(path):
        return path.is_file() and kind_of(path) == Kind.MODEL


def read_model(path: Path) -> NetworkModel:
    """A saved run's data is left unread."""
    with opened(path) as members:
        if MODEL_MEMBER in members:
            return _exported_model(members)
        if (values := json.loads(members.content("run.json")))["format"] != 1:
            return _model_of_run(members, Manifest.read(values), path.parent)
    return NetworkModel.of(read_run(path))


def _exported_model(members: Members) -> NetworkModel:
    values = json.loads(members.content(MODEL_MEMBER))
    check_format(values["format"], RUN_FORMAT)
    experiment = Experiment.parse(values["experiment"])
    model = NetworkModel(
        experiment, Signature.parse(values["signature"]), (), str(values["origin"])
    )
    return replace(model, weights=members.weights("weights/", model.architecture))


def _model_of_run(members: Members, manifest: Manifest, folder: Path) -> NetworkModel:
    experiment = parse_preset(members.content("preset.toml"), folder)
    signature = Signature.parse({key: getattr(manifest, key) for key in Signature.model_fields})
    model = NetworkModel(experiment, signature, (), manifest.origin)
    return replace(model, weights=members.weights(f"{manifest.which}/", model.architecture))
