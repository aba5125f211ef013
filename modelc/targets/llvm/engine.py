"""Compile LLVM IR to object code, and load that into the process."""

from __future__ import annotations

import ctypes
import ctypes.util
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from modelc.ir.ops import OPS
from modelc.targets.llvm.host import Host
from modelc.targets.llvm.maths import LIBM_PREFIX
from modelc.targets.llvm.module import ENTRY_PREFIX
from modelc.targets.llvm.outlining import AS_IT_IS


def toolchain(host: Host) -> str:
    """All that object code depends on, beside its IR."""
    return f"{llvm.llvm_version_info} {host}"


def _machine(host: Host) -> Any:
    target = llvm.Target.from_triple(host.triple)
    return target.create_target_machine(cpu=host.cpu, features=host.features, opt=2, jit=True)


def _free(passes: Any) -> None:
    """llvmlite's own `close` reaches a base class's empty `_dispose`, and leaks 100 kB a module."""
    dispose = getattr(getattr(llvm, "NewPassManager", None), "_dispose", None)
    if dispose:
        dispose(passes)
        passes.detach()


def object_code(text: str, host: Host) -> bytes:
    with (
        llvm.create_context() as context,
        _machine(host) as machine,
        llvm.parse_assembly(text, context) as module,
    ):
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        # Vectors, unrolling and shared subexpressions are already in the IR.
        options = llvm.create_pipeline_tuning_options(speed_level=1)
        options.loop_vectorization = options.slp_vectorization = False
        options.loop_unrolling = options.loop_interleaving = False
        with llvm.create_pass_builder(machine, options) as builder:
            passes = builder.getModulePassManager()
            passes.run(module, builder)
            _free(passes)
        if AS_IT_IS not in text:
            return bytes(machine.emit_object(module))
        # The code generator would take the mark as a call for haste, and keep nothing in registers.
        with llvm.parse_assembly(str(module).replace(f" {AS_IT_IS} ", " "), context) as unmarked:
            return bytes(machine.emit_object(unmarked))


@cache
def _bind_libm() -> ctypes.CDLL:
    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    if not hasattr(library, "erfc"):
        library = ctypes.CDLL(ctypes.util.find_library("m"))
    for name, op in OPS.items():
        if op.libm:
            llvm.add_symbol(
                LIBM_PREFIX + name, ctypes.cast(getattr(library, name), ctypes.c_void_p).value
            )
    return library


class Engine:
    """Loaded object code, which is freed with the last of its entry points."""

    def __init__(self, code: bytes, host: Host) -> None:
        _bind_libm()
        self._code = code  # LLVM reads it in place
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(host))
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def entry(self, name: str) -> Callable[[Any], None]:
        address = self._engine.get_function_address(ENTRY_PREFIX + name)
        assert address, name
        function = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(address)
        function.engine = self  # type: ignore[attr-defined]
        return function
