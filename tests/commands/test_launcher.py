import configparser
import io
import os
import plistlib
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from engine.common.errors import InputError
from playground.files.launchers import launcher_for
from widgets.toolkit.emblem import icon_file

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It is about Linux's desktops.")
on_posix = pytest.mark.skipif(os.name != "posix", reason="Windows has the installer instead.")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def heard(tmp_path, monkeypatch):
    """The file in which a stand-in for Python, with an awkward name, notes its arguments."""
    python = tmp_path / """Zoë's "$HOME" `a` \\ b""" / "python"
    python.parent.mkdir()
    python.write_text(f'#!/bin/sh\ncd {tmp_path}; printf "%s\\n" "$@" > part; mv part heard\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    return tmp_path / "heard"


@on_linux
def test_the_entry_names_its_icon_and_its_files_and_goes_without_a_trace(playground, home):
    share = home / ".local/share"
    assert playground("launcher").status == playground("launcher").status == 0
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(share / "applications/nn-playground.desktop", "utf-8")
    entry = parser["Desktop Entry"]
    assert Image.open(share / f"icons/hicolor/48x48/apps/{entry['Icon']}.png").size == (48, 48)
    declared = (share / "mime/packages/nn-playground.xml").read_text("utf-8")
    assert f'type="{entry["MimeType"].rstrip(";")}"' in declared
    assert '"*.nnp"' in declared

    (other := share / "applications/other.desktop").write_text("[Desktop Entry]\n")
    assert "Removed" in playground("launcher", "--remove").err
    left = [path for path in home.rglob("*") if path.is_file()]
    assert other in left
    assert not [path for path in left if b"nn-playground" in bytes(path) + path.read_bytes()]
    assert "no launcher" in playground("launcher", "--remove").err


@on_linux
@pytest.mark.skipif(not shutil.which("gio"), reason="It needs GLib's launcher.")
def test_a_desktop_hands_the_file_to_python_wherever_that_is(heard, tmp_path, qtbot):
    (launcher := launcher_for("linux")).install()
    subprocess.run(["gio", "launch", launcher.path, tmp_path / "my run.nnp"], check=True)
    qtbot.waitUntil(heard.exists)
    assert heard.read_text("utf-8").splitlines() == [
        "-P",
        "-m",
        "playground",
        f"{tmp_path}/my run.nnp",
    ]


@on_posix
def test_the_bundle_starts_python_wherever_that_is_and_goes_whole(heard, home):
    (launcher := launcher_for("darwin")).install()
    contents = home / "Applications/nn-playground.app/Contents"
    description = plistlib.loads((contents / "Info.plist").read_bytes())
    assert Image.open(contents / "Resources" / description["CFBundleIconFile"]).format == "ICNS"
    subprocess.run([contents / "MacOS" / description["CFBundleExecutable"]], check=True)
    assert heard.read_text("utf-8").splitlines() == ["-P", "-m", "playground"]
    launcher.remove()
    assert list(home.rglob("*")) == [home / "Applications"]


@on_posix
def test_a_folder_that_cannot_be_made_is_named(playground, home):
    for name in (".local", "Applications"):
        (home / name).touch()
    outcome = playground("launcher")
    assert outcome.status == 2
    assert "nn-playground." in outcome.err


def test_windows_is_sent_to_the_installer():
    with pytest.raises(InputError, match="installer"):
        launcher_for("win32")


def test_an_icon_holds_each_size_as_it_was_drawn():
    icon = Image.open(io.BytesIO(icon_file("ICO", 16, 256)))
    for side in (16, 256):
        drawn = Image.open(io.BytesIO(icon_file("PNG", side)))
        assert icon.ico.getimage((side, side)).tobytes() == drawn.tobytes()
        assert (drawn.getpixel((0, 0))[3], drawn.getpixel((side // 2,) * 2)) == (0, (255,) * 4)
