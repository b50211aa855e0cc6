"""The processor that kernels are compiled for. Numba's NUMBA_CPU_* variables override it."""

import os
from typing import Any

import llvmlite.binding as llvm

CPU_NAME: str = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
CPU_FEATURES: str = os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())
HAS_WIDE_REGISTERS = "+avx512f" in CPU_FEATURES

# Most loops here go round a few times. Unrolled, they spend longer on getting ready than on work.
llvm.set_option("playground", "-unroll-runtime=false")


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(CPU_NAME, CPU_FEATURES, opt=3, jit=True)
