import math
from pathlib import Path

import click

from engine.analysis.writing import MAX_LENGTH, MAX_SAMPLES, USUAL_LENGTH, Sampling, Writer
from engine.common.errors import InputError
from engine.data.settings import MAX_SEED
from engine.files.outputs import Kind
from engine.files.samples import content, has_pictures, kind_for
from engine.files.saved_model import read_model
from engine.models.generator import Generator
from playground.cli.console import progress_bar
from playground.cli.options import check_outputs, force_option, write_output
from playground.files.exporting import data_files

_MOST_TOKENS = 20_000_000


@click.command()
@click.argument("run_file", metavar="RUN.nnp", type=Path)
@click.option(
    "-n",
    "count",
    metavar="N",
    type=click.IntRange(1),
    help="How many samples. By default 1,000 rows, 100 pictures, 10 lines, or one passage.",
)
@click.option("--seed", metavar="N", type=click.IntRange(0, MAX_SEED), default=0)
@click.option(
    "--prompt",
    metavar="TEXT",
    default="",
    help="The class to draw, how each text starts, or what to translate.",
)
@click.option(
    "--temperature",
    metavar="T",
    type=click.FloatRange(0, 100),
    help="Lower is safer, and 0 always takes the likeliest token. By default 1, or 0 to translate.",
)
@click.option(
    "--top-k", metavar="K", type=click.IntRange(1), help="Draw only from the K likeliest tokens."
)
@click.option(
    "--length",
    metavar="N",
    type=click.IntRange(1, MAX_LENGTH),
    help=f"The most tokens to add. By default {USUAL_LENGTH} of running text, or a whole line.",
)
@click.option("--breaks", is_flag=True, help=r"Write running text's line breaks, rather than \n.")
@click.option("-o", "--output", metavar="FILE", type=Path, help="By default, standard output.")
@force_option
def generate(
    run_file: Path,
    count: int | None,
    seed: int,
    prompt: str,
    temperature: float | None,
    top_k: int | None,
    length: int | None,
    breaks: bool,
    output: Path | None,
    force: bool,
) -> None:
    """Draw samples: CSV for points and tables, a PNG sheet for pictures, or lines of text."""
    model = read_model(run_file)
    if temperature is not None and math.isnan(temperature):
        raise InputError("--temperature must be a number, such as 0.8.")
    sources = [run_file, *data_files(model)]
    if model.signature.targets.samples:
        if top_k or length or breaks:
            raise InputError("--top-k, --length and --breaks are for text.")
        generator, signature = Generator.of(model), model.signature
        count = count or (100 if has_pictures(signature) else 1000)
        chosen = generator.class_named(prompt) if prompt else None
        kind = kind_for(signature, output, count)
        check_outputs({output: kind} if output else {}, sources, force=force)
        pieces = generator.pieces(count, seed, chosen, 1.0 if temperature is None else temperature)
        write_output(output, content(kind, generator, signature, pieces))
        return
    if not model.signature.problem.text:
        raise InputError(
            f"This model {model.signature.task.activity or 'predicts'}. To generate, "
            "train with data.task generation or text."
        )
    if (count or 0) > MAX_SAMPLES:
        raise InputError(f"-n can be {MAX_SAMPLES:,} at most for text.")
    form = (writer := Writer(model)).form
    if form.has_source and not prompt:
        raise InputError("This model translates. Give it something to translate with --prompt.")
    check_outputs({output: Kind.SAMPLES} if output else {}, sources, force=force)
    count = count or (1 if form.is_running or form.has_source else 10)
    length = length or (USUAL_LENGTH if form.is_running else form.steps)
    if count * length > _MOST_TOKENS:
        raise InputError(f"That is more than the limit of {_MOST_TOKENS:,} tokens in all.")
    usual = 0.0 if form.has_source else 1.0
    sampling = Sampling(usual if temperature is None else temperature, top_k or 0)
    steps = writer.writing([writer.context(prompt)] * count, sampling, length, seed)
    with progress_bar("Writing") as progress:
        for step, written in enumerate(steps):  # noqa: B007
            progress(step / length)
    samples = (writer.spell(prompt, each) for each in written)
    text = "".join(
        f"{each}\n\n" if breaks else each.replace("\n", r"\n") + "\n" for each in samples
    )
    write_output(output, [text.encode()])
