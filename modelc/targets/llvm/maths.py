"""Vector forms of the C library's functions, as LLVM IR.

LLVM would split a vector sine into scalar calls, so sine and cosine have a kernel of their own.
It gives the same bits at every width.
"""

from __future__ import annotations

import math
import struct
from functools import partial

LIBM_PREFIX = "modelc_"  # LLVM adds calls of its own under the plain names

# Chebyshev fits in z = r² for |r| ≤ π/4, of (sin r / r - 1)/z and ((cos r - 1)/z + 1/2)/z.
_SINE = (
    -0.16666666666666666,
    0.008333333333330948,
    -0.00019841269836756774,
    2.7557316101617874e-06,
    -2.505113165023518e-08,
    1.5918115263265974e-10,
)
_COSINE = (
    0.041666666666666664,
    -0.0013888888888887398,
    2.480158729876456e-05,
    -2.7557317271145144e-07,
    2.087614614655861e-09,
    -1.1382623647474604e-11,
)
_HALF_PI = (
    1.5707963267948966,
    6.123233995736766e-17,
    -1.4973849048591698e-33,
)
_ROUNDER = 1.5 * 2**52  # adding it leaves the nearest integer in the low bits
_LARGEST_ANGLE = 1e9
ESTIMATE_WIDTH = 8  # of AVX-512's vectors


def vector(scalar: str, width: int) -> str:
    return scalar if width == 1 else f"<{width} x {scalar}>"


def suffix(scalar: str, width: int) -> str:
    """How an intrinsic's name spells a type."""
    name = {"double": "f64"}.get(scalar, scalar)
    return name if width == 1 else f"v{width}{name}"


def literal(value: float) -> str:
    return "0x" + struct.pack(">d", value).hex().upper()


def libm_declaration(name: str, arity: int) -> str:
    arguments = ", ".join(["double"] * arity)
    return f"declare double @{LIBM_PREFIX}{name}({arguments}) nounwind willreturn memory(none)"


def lane_by_lane(name: str, arity: int, width: int) -> str:
    """`name.width`, which calls the C library once for each lane."""
    v = vector("double", width)
    parameters = ", ".join(f"{v} %x{i}" for i in range(arity))
    lines = [f"define internal {v} @{name}.{width}({parameters}) noinline #0 {{"]
    for lane in range(width):
        lines += [f"%x{i}.{lane} = extractelement {v} %x{i}, i32 {lane}" for i in range(arity)]
        arguments = ", ".join(f"double %x{i}.{lane}" for i in range(arity))
        lines.append(f"%y{lane} = call double @{LIBM_PREFIX}{name}({arguments})")
        so_far = f"%r{lane - 1}" if lane else "poison"
        lines.append(f"%r{lane} = insertelement {v} {so_far}, double %y{lane}, i32 {lane}")
    return "\n".join([*lines, f"ret {v} %r{width - 1}", "}"])


def _splat(value: float) -> str:
    return f"splat (double {literal(value)})"


def _fma(width: int, result: str, *operands: str | float) -> str:
    v = vector("double", width)
    texts = ", ".join(f"{v} {x if isinstance(x, str) else _splat(x)}" for x in operands)
    return f"%{result} = call {v} @llvm.fma.v{width}f64({texts})"


def inverse_root() -> str:
    """1/√x to a rounding, from AVX-512's estimate y, which is good to 14 bits.

    With e = 1 - x·y², it is y/√(1 - e), whose series needs no term past e³.
    """
    v, fma = vector("double", ESTIMATE_WIDTH), partial(_fma, ESTIMATE_WIDTH)
    return "\n".join(
        [
            f"define internal {v} @inverse_root({v} %x) alwaysinline #0 {{",
            f"%y = call {v} @llvm.x86.avx512.rsqrt14.pd.512({v} %x, {v} zeroinitializer, i8 -1)",
            f"%root = fmul {v} %x, %y",
            f"%minus = fneg {v} %root",
            fma("e", "%minus", "%y", 1.0),
            fma("high", "%e", 5 / 16, 3 / 8),
            fma("series", "%e", "%high", 1 / 2),
            f"%ye = fmul {v} %y, %e",
            fma("refined", "%ye", "%series", "%y"),
            # At zero and at infinity the estimate is exact, and e is NaN.
            f"%is_number = fcmp ord {v} %e, zeroinitializer",
            f"%result = select {vector('i1', ESTIMATE_WIDTH)} %is_number, {v} %refined, {v} %y",
            f"ret {v} %result",
            "}",
        ]
    )


def sincos(width: int) -> str:
    """`sincos.width`. Its argument reduction needs a fused multiply-add."""
    v, ints, bits = (vector(scalar, width) for scalar in ("double", "i64", "i1"))
    pair = f"{{{v}, {v}}}"

    fma, number = partial(_fma, width), _splat

    def in_pairs(name: str, c: tuple[float, ...]) -> list[str]:
        return [
            *(fma(f"{name}{i}", "%z", c[i + 1], c[i]) for i in (0, 2, 4)),
            fma(f"{name}.high", "%z2", f"%{name}4", f"%{name}2"),
            fma(f"{name}poly", "%z2", f"%{name}.high", f"%{name}0"),
        ]

    def in_quadrant(name: str, even: str, odd: str) -> list[str]:
        return [
            f"%{name}.pick = select {bits} %odd, {v} {odd}, {v} {even}",
            f"%{name}.bits = bitcast {v} %{name}.pick to {ints}",
            f"%{name}.signed = xor {ints} %{name}.bits, %{name}.sign",
            f"%{name} = bitcast {ints} %{name}.signed to {v}",
        ]

    def give(label: str, sine: str, cosine: str) -> list[str]:
        return [
            f"%{label}.0 = insertvalue {pair} poison, {v} {sine}, 0",
            f"%{label}.1 = insertvalue {pair} %{label}.0, {v} {cosine}, 1",
            f"ret {pair} %{label}.1",
        ]

    return "\n".join(
        [
            f"define internal {pair} @sincos.{width}({v} %x) #0 {{",
            fma("shifted", "%x", 2 / math.pi, _ROUNDER),
            f"%k = fsub {v} %shifted, {number(_ROUNDER)}",
            fma("r0", "%k", -_HALF_PI[0], "%x"),
            fma("r1", "%k", -_HALF_PI[1], "%r0"),
            fma("r", "%k", -_HALF_PI[2], "%r1"),
            # The last part of π/2 counts only where r is tiny, so the powers need not wait for it.
            f"%z = fmul {v} %r1, %r1",
            f"%z2 = fmul {v} %z, %z",
            f"%rz = fmul {v} %r, %z",
            *in_pairs("s", _SINE),
            *in_pairs("c", _COSINE),
            fma("s", "%rz", "%spoly", "%r"),
            fma("parabola", "%z", -0.5, 1.0),
            fma("c", "%z2", "%cpoly", "%parabola"),
            f"%quadrant = bitcast {v} %shifted to {ints}",
            f"%parity = shl {ints} %quadrant, splat (i64 63)",
            f"%odd = icmp slt {ints} %parity, zeroinitializer",
            f"%half = shl {ints} %quadrant, splat (i64 62)",
            f"%sine.sign = and {ints} %half, splat (i64 {-(2**63)})",
            f"%cosine.sign = xor {ints} %sine.sign, %parity",
            *in_quadrant("sine", "%s", "%c"),
            *in_quadrant("cosine", "%c", "%s"),
            f"%size = call {v} @llvm.fabs.v{width}f64({v} %x)",
            f"%huge = fcmp ogt {v} %size, {number(_LARGEST_ANGLE)}",
            f"%any = call i1 @llvm.vector.reduce.or.v{width}i1({bits} %huge)",
            'br i1 %any, label %slow, label %fast, !prof !{!"branch_weights", i32 1, i32 9999}',
            "fast:",
            *give("kernel", "%sine", "%cosine"),
            "slow:",
            f"%libm.sine = call {v} @sin.{width}({v} %x) cold",
            f"%libm.cosine = call {v} @cos.{width}({v} %x) cold",
            f"%any.sine = select {bits} %huge, {v} %libm.sine, {v} %sine",
            f"%any.cosine = select {bits} %huge, {v} %libm.cosine, {v} %cosine",
            *give("mixed", "%any.sine", "%any.cosine"),
            "}",
        ]
    )
