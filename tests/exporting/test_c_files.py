"""C exports beside a user's own files, and on small or strict compilers."""

import math
import re

import pytest
import sympy as sp

import modelc as mc
from tests.support import (
    OSCILLATOR,
    STRICT_C,
    CExport,
    JavaScriptExport,
    PythonExport,
    close,
    k,
    need,
    particle,
    run,
    stiff_row,
    x,
)


def test_only_our_own_header_is_replaced(tmp_path):
    source, header = tmp_path / "mine.c", tmp_path / "mine.h"
    for text in ("int mine(void);\n", "", "// Wraps what was exported by modelc.\n"):
        header.write_text(text)
        with pytest.raises(mc.ModelError, match=r"mine\.h.*did not write"):
            mc.export(OSCILLATOR, source)
        assert header.read_text() == text and not source.exists()
    header.unlink()
    for name in ("spring", "pendulum"):
        mc.export(mc.load(name), source)
        assert f"Model {name}" in header.read_text()


@pytest.mark.parametrize("stem", ["string", "math", "Time"])
def test_a_stem_that_shadows_a_standard_header(tmp_path, stem):
    with pytest.warns(UserWarning, match=f"shadows the standard header <{stem.lower()}.h>"):
        assert mc.export(OSCILLATOR, tmp_path / f"{stem}.c").exists()


def test_a_parameter_without_a_default_is_in_no_static_initialiser(tmp_path):
    model = particle(-k * x + sp.Symbol("g"), 1, params={"g": 2})
    text = mc.export(model, tmp_path / "m.c").read_text()
    assert "NAN" in text and not re.search(r"static const[^;(]*=[^;]*NAN", text)
    exported = CExport(model, jacobians=True)
    assert exported.initial().tolist() == [1, 0]
    assert exported.advance(0, [1, 0], 1, 0.1)[2] == -1
    exported.call("default_params", params := exported.array([0, 0]))
    close(params, [2, math.nan])


def test_a_vanishing_mass_is_singular_in_every_export():
    model = mc.load("pendulum").replace(params={"m": 0})
    with pytest.raises(RuntimeError, match="singular"):
        PythonExport(model).step(0, [1, 0], 0.1)
    with pytest.raises(AssertionError, match="singular"):
        JavaScriptExport(model).rhs(0, [1, 0])
    exported = CExport(model)
    assert exported.step(0, [1, 0], 0.1).tolist() == [1, 0] and exported.status == -2
    with pytest.raises(mc.IntegrationError, match="no inertia"):
        mc.compile(model).jacobian(0, [1, 0])
    # Its inertia of 1e-50 is not zero, though a float cannot hold it.
    atom = CExport(model.replace(params={"m": 1e-30, "l": 1e-10}), dtype="float32")
    close(atom.rhs(0, [math.pi / 2, 0]), [0, -9.81e10], 1e-6)
    assert atom.status == 0


AVR_MAIN = """
    #include <avr/io.h>
    #include <avr/sleep.h>
    #include "ball.h"
    int main(void) {
        REAL t = 0, y[2];
        int status = ball_initial(NULL, y) || ball_advance(&t, y, 1.5, STEP, NULL);
        int bounced = y[0] > 0.12499 && y[0] < 0.12501;
        status = status || ball_advance(&t, y, 5, STEP, NULL);
        const char *verdict = !status && bounced && y[0] * y[0] < 1e-12 ? "right\\n" : "wrong\\n";
        for (UCSR0B = 1 << TXEN0; *verdict; UDR0 = *verdict++) while (!(UCSR0A & 1 << UDRE0));
        sleep_mode();
    }
"""


@pytest.mark.parametrize(
    "method, dtype", [("rk4", "float64"), ("dopri5", "float64"), ("rk4", "float32")]
)
def test_it_runs_on_an_avr_whose_double_is_single(tmp_path, method, dtype):
    ball = particle(-1, 0.5, events=[mc.Impact(x, restitution=0.5)])
    source = mc.export(ball, tmp_path / "ball.c", method=method, dtype=dtype)
    (tmp_path / "main.c").write_text(AVR_MAIN)
    flags = ["-mmcu=atmega2560", "-Os", "-std=c99", *STRICT_C, "-DSTEP=0.01"]
    flags.append("-DREAL=float" if dtype == "float32" else "-DREAL=double")
    run(need("avr-gcc"), *flags, source, tmp_path / "main.c", "-o", tmp_path / "main.elf", "-lm")
    command = f"{need('simavr')} -m atmega2560 -f 16000000 {tmp_path / 'main.elf'} 2>&1"
    assert "right" in run("sh", "-c", command, timeout=120)


STACK_MAIN = """
    #include <pthread.h>
    #include <stdio.h>
    #include <string.h>
    #include "m.h"
    static char stack[M_STACK_BYTES + (1 << 20)];
    static REAL t, y[M_NSTATES];
    static char *top;
    static void *work(void *unused) {
        top = __builtin_frame_address(0);
        m_initial(NULL, y), m_step(0, y, 0.01, NULL), m_advance(&t, y, 1, 0.01, NULL);
        return unused;
    }
    int main(void) {
        pthread_attr_t attributes;
        pthread_t thread;
        size_t untouched = 0;
        memset(stack, 77, sizeof stack);
        pthread_attr_init(&attributes), pthread_attr_setstack(&attributes, stack, sizeof stack);
        pthread_create(&thread, &attributes, work, NULL), pthread_join(thread, NULL);
        while (stack[untouched] == 77) untouched++;
        printf("%ld %ld", (long)(top - stack - untouched), M_STACK_BYTES);
    }
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    "model, method, dtype",
    [
        (stiff_row(20), "radau", "float64"),
        (mc.load("bouncing_ball"), "dop853", "float64"),
        (mc.load("figure_eight"), "dop853", "float64"),
        (mc.load("double_pendulum"), "dop853", "float32"),
    ],
    ids=["row", "ball", "bodies", "single"],
)
def test_the_stated_stack_suffices(tmp_path, model, method, dtype, level):
    source = mc.export(model, tmp_path / "m.c", method=method, dtype=dtype)
    (tmp_path / "main.c").write_text(STACK_MAIN)
    real = "float" if dtype == "float32" else "double"
    files = [source, tmp_path / "main.c", "-o", tmp_path / "main"]
    run(need("gcc"), level, *files, "-pthread", "-lm", f"-DREAL={real}")
    used, stated = map(int, run(tmp_path / "main").split())
    assert used <= stated <= 1.1 * used + 2**15


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix, words", [(".cu", "local memory"), (".c", "larger stack")])
def test_a_stack_beyond_what_a_thread_has_is_not_silent(tmp_path, suffix, words):
    model = mc.particles([1] * 160, [*range(160)], [0] * 160, potential=lambda r, a, b: r**2)
    mc.export(model, tmp_path / f"m{suffix}")
    with pytest.warns(UserWarning, match=rf"about 7\.\d MiB.*{words}"):
        mc.export(model, tmp_path / f"m{suffix}", method="radau")
