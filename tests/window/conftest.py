import gc
import threading

import pytest
from user import User

from playground.window.application import make_window


@pytest.fixture
def user(qapp, qtbot, tmp_path, monkeypatch):
    """Someone at a newly opened window."""
    monkeypatch.setenv("PLAYGROUND_CONFIG", str(tmp_path / "settings"))
    monkeypatch.chdir(tmp_path)
    user = User(make_window(qapp), qtbot, monkeypatch)
    yield user
    user.leave()
    gc.collect()
    gc.enable()
    assert not {"training", "job"} & {thread.name for thread in threading.enumerate()}
