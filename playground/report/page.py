"""Putting the report's sections together as HTML."""

from datetime import date
from pathlib import Path

import jinja2

from engine.analysis.diagnosis import diagnose
from engine.common.words import counted, listed
from engine.data.builtin import BUILTIN
from engine.files.outputs import REPORT_MARK
from engine.training.run import Run
from playground.report import text
from playground.report.blocks import Block
from playground.report.data import data
from playground.report.errors import errors
from playground.report.evidence import Evidence
from playground.report.limits import limits
from playground.report.reasons import reasons
from playground.report.scores import scores
from playground.report.summary import summary

_SECTIONS = {
    "In short": summary,
    "The data": data,
    "The score": scores,
    "The errors": errors,
    "What matters": reasons,
    "Limits": limits,
}


def report_html(run: Run) -> bytes:
    """A section that has nothing to say about this kind of data is left out."""
    sections = _sections(run)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    settings = run.experiment.data
    files = [Path(file).name for file in (settings.file, settings.test_file) if file]
    builtin = BUILTIN[settings.builtin].title if settings.builtin else "the preset's own points"
    page = templates.get_template("page.html").render(
        mark=REPORT_MARK,
        title=run.experiment.title,
        source=" and ".join(files) or builtin,
        day=date.today().isoformat(),
        sections={title: blocks for title, blocks in sections.items() if blocks},
    )
    return page.encode(errors="replace")  # A file's name may hold bytes that are not text.


def _sections(run: Run) -> dict[str, list[Block]]:
    model, dataset, remarks = run.model(), run.dataset, (_describe(run), _warnings(run))
    if form := dataset.problem.text:
        found = text.TextEvidence(model, dataset, form, *remarks)
        return {title: list(section(found)) for title, section in text.SECTIONS.items()}
    evidence = Evidence(model, dataset, run.setup.decision, *remarks)
    return {title: list(section(evidence)) for title, section in _SECTIONS.items()}


def _describe(run: Run) -> str:
    if run.fit:
        final = " Its predictions come from a final fit on all the rows, and its scores from one "
        final += "on the training rows."
        return f"It is {run.experiment.method.described}.{final if run.final_fit else ''}"
    has_text, written = run.dataset.problem.text is not None, run.experiment.layers
    layers = [layer.heading for layer in (written if has_text else run.experiment.unrolled.layers)]
    kind = f"a neural network ({listed(layers, 8)})" if layers else "a linear model"
    parameters = counted(run.setup.architecture.parameters, "parameter")
    return f"It is {kind} of {parameters}, with {run.describe_weights()}."


def _warnings(run: Run) -> tuple[str, ...]:
    if not run.has_trained:
        return ("The model has not been trained, so its answers mean nothing yet.",)
    return (diagnosis.text,) if (diagnosis := diagnose(run)) else run.model().caveats
