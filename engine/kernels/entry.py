"""The way into a kernel's machine code: one function, given the address of the arguments.

Numba's own way in copies them twice and makes a second call. In a small network, whose steps take
a few nanoseconds each, that would be much of the time.
"""

from typing import Any

import llvmlite.binding as llvm

from engine.kernels.target import target_machine

ENTRY = "kernel"


def add_entry(module: Any, name: str) -> None:
    """Fold Numba's function of this name into the entry, and drop all else.

    Its first two parameters point to a result and an exception. Kernels have neither.
    """
    kinds = [str(argument.type) for argument in module.get_function(name).arguments][2:]
    loads = "\n".join(
        f"%at{i} = getelementptr i64, ptr %words, i64 {i}\n%word{i} = load {kind}, ptr %at{i}"
        for i, kind in enumerate(kinds)
    )
    words = ", ".join(f"{kind} %word{i}" for i, kind in enumerate(kinds))
    entry = f"""
        declare i32 @"{name}"(ptr, ptr, {", ".join(kinds)})
        define void @{ENTRY}(ptr %words) {{
            %result = alloca ptr
            %exception = alloca ptr
            {loads}
            call i32 @"{name}"(ptr %result, ptr %exception, {words}) alwaysinline
            ret void
        }}"""
    module.link_in(llvm.parse_assembly(entry))
    for function in module.functions:
        if not function.is_declaration and function.name != ENTRY:
            function.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(target_machine(), llvm.PipelineTuningOptions()))
