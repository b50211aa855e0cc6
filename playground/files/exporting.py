"""Making an export, for the window and the command line alike."""

from pathlib import Path

from engine.analysis.plane import Axes
from engine.classical.method import LiveMethod, MethodSettings
from engine.common.atomic import write_atomically
from engine.common.errors import InputError, naming
from engine.common.progress import Progress, no_progress
from engine.files.exports import EXPORTS, Export
from engine.files.outputs import Kind
from engine.models.predictor import Predictor
from engine.training.run import Run
from playground.common.system_check import check_system

PICTURES = {
    ".png": Export("Picture", "The network, the result and the curves.", Kind.PICTURE),
    ".svg": Export(
        "Vector picture", "The network, the result and the curves, sharp at any size.", Kind.PICTURE
    ),
    ".gif": Export(
        "Animation",
        "The run over time, since the network last changed its shape, or an agent's episode.",
        Kind.PICTURE,
        needs_network=True,
    ),
}


def _report(run: Run, _: Path) -> list[bytes]:
    from playground.report.page import report_html  # Jinja is loaded only when it is needed.

    return [report_html(run)]


_REPORT = Export(
    "Report",
    "The data, the score, the errors, what matters and the limits, as one page to send or print.",
    Kind.REPORT,
    of_run=_report,
    needs_answers=True,
)
ALL_EXPORTS = {".html": _REPORT} | EXPORTS | PICTURES


def export_for(path: Path) -> Export:
    if path.suffix.lower() not in ALL_EXPORTS:
        raise InputError(f"{path.name}: the name must end in one of {', '.join(ALL_EXPORTS)}.")
    return ALL_EXPORTS[path.suffix.lower()]


def export_refusal(export: Export, method: MethodSettings) -> str:
    """Why there is no such file for this method, in words that follow the file, or nothing."""
    here = f"and the model here is {method.in_a_sentence}"
    if export.needs_network and not isinstance(method, LiveMethod):
        return f"is for a network that learns live, {here}. Export it as .onnx or .nnp."
    if export.needs_answers and method.brings_network:
        return f"is for a network that predicts, {here}. Export it as .onnx, .nnp or .npz."
    return ""


def export_files(
    source: Run | Predictor,
    path: Path,
    progress: Progress = no_progress,
    axes: Axes | None = None,
    pins: tuple[Run, ...] = (),
) -> dict[Path, bytes]:
    """The content of each file. A picture has these axes and pins, and needs the main thread."""
    export, method = export_for(path), source.experiment.method
    if refusal := export_refusal(export, method):
        raise InputError(f"A {path.suffix} file {refusal}")
    if export.of_model:
        return {path: export.of_model(final_model_of(source))}
    if not isinstance(source, Run):
        allowed = ", ".join(suffix for suffix, each in EXPORTS.items() if each.of_model)
        raise InputError(f"A model without its data can be exported only as {allowed}.")
    if export.of_run:
        return dict(zip(export.files(path), export.of_run(source, path), strict=True))
    check_system(needs_display=False)
    from playground.files.figures import draw_figure

    return {path: draw_figure(source, path.suffix.lower(), progress, axes, pins)}


def write_files(files: dict[Path, bytes]) -> None:
    for path, content in reversed(files.items()):  # A script is of no use before its data.
        with naming(path):
            write_atomically(path, content)


def describe_export(source: Run | Predictor, files: dict[Path, bytes]) -> str:
    path, *others = files
    export, model = export_for(path), final_model_of(source)
    origin = (
        source.describe_weights()
        if isinstance(source, Run) and not export.of_model
        else model.origin
    )
    timeless = ".csv", ".toml", *([] if model.signature.problem.world else [".gif"])
    weights = "" if path.suffix.lower() in timeless else f", with {origin}"
    data = "".join(
        f" Its data is in {each.name}: do not share that if it is private." for each in others
    )
    if export.of_model and model.holds_rows:
        data = " This kind of model holds training rows: do not share it if they are private."
    return f"{path.name}{weights}.{data}"


def final_model_of(source: Run | Predictor) -> Predictor:
    return source.final_model() if isinstance(source, Run) else source


def data_files(source: Run | Predictor) -> list[Path]:
    data = source.experiment.data
    return [Path(file) for file in (data.file, data.test_file) if file]
