import os
import re
import subprocess
import sys
from pathlib import Path

import llvmlite.binding as llvm
import pytest

import engine.training.trainer  # noqa: F401  (Importing it declares every kernel.)
from engine.kernels import cache
from engine.kernels.compiler import KERNELS
from engine.networks.activations import ACTIVATIONS
from engine.training.warmup import compile_elsewhere

RELU_OF_TWO = (
    "import numpy as np; from engine.networks.activations import ACTIVATIONS;"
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


def test_no_kernel_holds_anything_that_only_x86_has():
    """Some that between them use atomics, tiles, shuffles and bit tricks are compiled for ARM."""
    for path in Path(cache.__file__).parents[1].rglob("*.py"):
        assert not re.search(r"llvm\.x86|InlineAsm|\.asm\(", path.read_text("utf-8")), path
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    triple = "aarch64-unknown-linux-gnu"
    arm = llvm.Target.from_triple(triple).create_target_machine()
    wanted = ("team-_share", "packing-multiply", "-_transpose", "forward-gelu", "dropout-drop")
    kernels = [kernel for name, kernel in KERNELS.items() if name.endswith(wanted)]
    assert len(kernels) == len(wanted)
    for kernel in kernels:
        module = kernel.module()
        module.triple, module.data_layout = triple, str(arm.target_data)
        assert arm.emit_object(module)[18] == 183  # ELF's number for the processor
