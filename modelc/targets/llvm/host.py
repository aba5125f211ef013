"""The processor that native code is made for."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import llvmlite.binding as llvm

from modelc.threads import COMPILING


@dataclass(frozen=True)
class Host:
    triple: str
    cpu: str = ""
    features: str = ""

    def has(self, feature: str) -> bool:
        return f",+{feature}," in f",{self.features},"

    @property
    def has_fma(self) -> bool:
        return self.has("fma") or self.triple.startswith(("arm64", "aarch64"))

    @property
    def vector_width(self) -> int:
        return 8 if self.has("avx512f") else 4 if self.has("avx") else 2


@cache
def host() -> Host:
    """This processor, or with MODELC_CPU=generic one without any optional instructions."""
    with COMPILING:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple = llvm.get_process_triple()
        if os.environ.get("MODELC_CPU") != "generic":
            with suppress(RuntimeError):
                features = llvm.get_host_cpu_features().flatten()
                return Host(triple, llvm.get_host_cpu_name(), features)
        return Host(triple)
