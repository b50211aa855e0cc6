import os
import subprocess
import sys

import pytest

from engine.activations import ACTIVATIONS
from engine.kernels import cache
from engine.warmup import compile_elsewhere

RELU_OF_TWO = (
    "import numpy as np; from engine.activations import ACTIVATIONS;"
    "print(ACTIVATIONS['relu'](np.array([-1, 2], np.float32)))"
)


def relu_in_a_new_process(**variables):
    command = [sys.executable, "-c", RELU_OF_TWO]
    return subprocess.check_output(command, env=os.environ | variables, text=True).strip()


def test_a_damaged_cache_is_compiled_again(tmp_path):
    relu_in_a_new_process(PLAYGROUND_CACHE=str(tmp_path))
    whole = {path: path.read_bytes() for path in tmp_path.rglob("engine.*")}
    for path, content in whole.items():
        path.write_bytes(content[:200])
    assert relu_in_a_new_process(PLAYGROUND_CACHE=str(tmp_path)) == "[0. 2.]"
    assert whole
    assert all(path.stat().st_size > 200 for path in whole)


def test_it_runs_with_no_usable_cache_on_a_generic_processor(tmp_path):
    (tmp_path / "file").touch()
    found = relu_in_a_new_process(PLAYGROUND_CACHE=str(tmp_path / "file"), NUMBA_CPU_NAME="generic")
    assert found == "[0. 2.]"


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_CACHE", str(tmp_path))
    cache._folder.cache_clear()
    yield
    cache._folder.cache_clear()


@pytest.mark.usefixtures("empty_cache")
def test_another_process_fills_the_cache_and_reports_progress(monkeypatch):
    kernel, reports = ACTIVATIONS["elu"].backward, []
    monkeypatch.setattr(kernel, "_linked", None)
    compile_elsewhere([kernel], reports.append)
    assert cache.read(kernel.name)
    assert reports[0] == 0
