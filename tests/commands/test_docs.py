import re
import runpy
import shlex
import shutil
from pathlib import Path

import click
import pytest
from helpers import write
from photos import stand_in, write_photos
from series import shops_csv

from engine.data.builtin import SHIPPED
from playground.cli import main

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = {
    path.name: path for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md")]
}


def text(page):
    return PAGES[page].read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)


def commands(page):
    """The arguments of each, whether it is in a block or in a sentence."""
    found = re.findall(r"(?m)(?:^|`)(?:uv run )?playground ([a-z][^`\n]*)", text(page))
    return [shlex.split(line) for line in found]


def test_the_reference_is_what_the_declarations_say():
    maker = runpy.run_path(str(DOCS / "make_reference.py"))
    assert maker["PAGE"].read_text("utf-8") == maker["reference"]()


@pytest.mark.parametrize("page", sorted(filter(commands, PAGES)))
def test_a_pages_commands_run(playground, monkeypatch, tmp_path, page):
    if page == "photos.md":
        stand_in(monkeypatch, tmp_path / "cache")
        shutil.make_archive("ants-and-bees", "zip", write_photos(tmp_path / "new-photos"))
    for name in ("penguins.csv", "my-table.csv", "new-rows.csv"):
        write(tmp_path, SHIPPED["penguins"].path.read_bytes(), name)
    write(tmp_path, shops_csv(), "my-series.csv")
    write(tmp_path, blocks("teaching.md", "toml")[0], "my-lesson.toml")
    for arguments in commands(page):
        # A download, a change to the user's menu and a placeholder, such as FILE, cannot be run.
        reaches_out = arguments[0] in ("download", "launcher")
        is_runnable = not reaches_out and not any(map(str.isupper, arguments))
        result = playground(*arguments, *([] if is_runnable else ["--help"]))
        assert result.status == 0, (arguments, result.err)


def test_the_preset_and_the_onnx_example_run(playground, tmp_path):
    preset = write(tmp_path, blocks("files.md", "toml")[0], "example.toml")
    assert playground("train", preset, "--json").json["test"]["accuracy"] > 0.8
    playground("train", "--data", SHIPPED["penguins"].path, "--seed", 1, "-o", "model.nnp")
    playground("export", "model.nnp", "-o", "model.onnx")
    example = write(tmp_path, blocks("files.md", "python")[0], "example.py")
    assert runpy.run_path(str(example))["names"].tolist() == ["Adelie"]


def test_every_command_has_a_section_and_every_option_that_is_named_exists():
    context = click.Context(main.playground)
    known = {name: main.playground.get_command(context, name) for name in main.COMMANDS}
    context.close()
    assert set(re.findall(r"(?m)^## (.+)", text("commands.md"))) == set(known) - {"window"}
    options = {name for command in known.values() for each in command.params for name in each.opts}
    for page in PAGES:
        named = re.findall(rf"`(?:(?:{'|'.join(known)}) )?(--[a-z-]+)", text(page))
        assert set(named) <= {*options, "--help"}, page


@pytest.mark.parametrize("page", sorted(PAGES))
def test_a_pages_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text(page)):
        path = PAGES[page].parent / (file or page)
        assert path.is_file(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", path.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], file
