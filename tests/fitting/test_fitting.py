import math
import pickle

import numpy as np
import pandas
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import modelc as mc
from tests.support import close, particle, t, v, x

k, c, g = sp.symbols("k c g")
SPRING = particle(-k * x - c * v, 1, params={k: 1, c: 0.1})


def ringing(times, stiffness=4, damping=0.05, start=1):
    w = math.sqrt(stiffness - damping**2 / 4)
    return (
        start
        * np.exp(-damping * times / 2)
        * (np.cos(w * times) + damping / (2 * w) * np.sin(w * times))
    )


@pytest.mark.parametrize("factor", [0.7, 1.3])
@pytest.mark.parametrize("seed", range(4))
def test_a_frequency_thirty_percent_off_over_twenty_periods(factor, seed):
    times = np.linspace(0, 20 * math.pi, 1000 if seed % 2 else 200)
    data = {
        "t": times,
        "x": ringing(times) + np.random.default_rng(seed).normal(0, 0.05, len(times)),
    }
    result = mc.fit(SPRING, data, [k, "c", x, v], params={k: 4 * factor**2})
    assert result.ok
    for name, truth in {"k": 4, "c": 0.05, "x": 1, "x_dot": 0}.items():
        assert abs(result.values[name] - truth) < 4 * result.stderr[name] < 0.2
    close(
        result.residuals, data["x"] - mc.simulate(result.model, times[-1], t_eval=times)["x"], 1e-7
    )


def test_standard_errors_match_the_scatter():
    times, random = np.linspace(0, 10, 80), np.random.default_rng(0)
    speed = (ringing(times + 1e-6) - ringing(times - 1e-6)) / 2e-6
    fits = [
        mc.fit(
            SPRING,
            {
                "t": times,
                "x": ringing(times) + random.normal(0, 0.01, 80),
                "x_dot": speed + random.normal(0, 0.2, 80),
            },
            [k, c, x],
            params={k: 4},
        )
        for _ in range(150)
    ]
    for name in ("k", "c", "x"):
        assert np.std([f.values[name] for f in fits]) == pytest.approx(
            np.mean([f.stderr[name] for f in fits]), rel=0.15
        )


def test_known_sigma_gives_the_errors_of_linear_regression():
    times = np.linspace(100, 102, 9)
    result = mc.fit(
        particle(g, params={g: 1}),
        pandas.DataFrame({"Time": times, "X": 1.5 * (times - 100) ** 2}),
        [g],
        sigma=0.1,
    )
    close(
        [result.values[g], result.stderr[g]],
        [3, 0.1 / np.linalg.norm((times - 100) ** 2 / 2)],
        1e-8,
    )


def test_parameters_that_the_data_cannot_tell_apart():
    model = mc.load("pendulum")
    run = mc.simulate(model, 5, dt=0.05, params={"l": 1.2})
    result = mc.fit(model, {"t": run.t, "theta": run["theta"]}, ["g", "l", "m", "theta"])
    assert result.unidentifiable == [("g", "l"), ("m",)] and "cannot tell g and l apart" in repr(
        result
    )
    assert result.stderr["g"] == math.inf > result.stderr["theta"] and not result.ok
    close(result.values["g"] / result.values["l"], 9.81 / 1.2, 1e-4)


def test_an_accelerometer_column_bounds_and_a_plot():
    times = np.linspace(0, 5, 60)
    data = {"Time (ms)": 1000 * times, "ax": -4 * np.cos(2 * times)}
    options = {"columns": {"Time (ms)": 1000 * t, "ax": x.diff(t, 2)}, "params": {k: 3, c: 0}}
    result = mc.fit(SPRING, data, [k], **options)
    close(result.values[k], 4, 1e-8)
    assert len(result.plot().lines) == 2
    close(mc.fit(SPRING, data, [k], bounds={k: (None, 3.9)}, **options).values[k], 3.9, 1e-6)


def test_fits_through_impacts_constraints_and_initial_formulas():
    times = np.linspace(0, 1, 50)
    fall = math.sqrt(2 / 9.81)
    heights = np.where(
        times < fall,
        1 - 9.81 * times**2 / 2,
        9.81 * (times - fall) * (0.7 * fall - (times - fall) / 2),
    )
    close(
        mc.fit(mc.load("bouncing_ball"), {"t": times, "y": heights}, ["e"]).values["e"], 0.7, 1e-6
    )
    shot = mc.fit(
        mc.load("projectile"),
        {"t": 3 * times, "x": 36 * times, "y": 48 * times - 9.81 * 4.5 * times**2},
        ["v0", "angle"],
        params={"v0": 5},
    )
    close(list(shot.values.values()), [20, math.atan2(4, 3)], 1e-7)
    crank = mc.load("slider_crank")
    measured = mc.simulate(crank, 1, t_eval=times, params={"r": 0.35, "J": 0.2})
    close(
        list(mc.fit(crank, {"t": times, "x": measured["x"]}, ["r", "J"]).values.values()),
        [0.35, 0.2],
        1e-6,
    )


def test_a_model_that_does_not_follow_the_data_is_not_ok():
    times = np.linspace(0, 20, 200)
    assert not mc.fit(SPRING, {"t": times, "x": np.cos(5 * times)}, [c]).ok


FALL = particle(g, params={g: 1})
ROWS = [(0, 0), (0.5, 0.375), (1.25, 2.34375), (2, 6), (30, 1350)]
CLEAN = "t,x\n" + "".join(f"{a},{b}\n" for a, b in ROWS)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def fit_text(tmp_path, text, **options):
    (tmp_path / "data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return mc.fit(FALL, tmp_path / "data.csv", [g], **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        EUROPEAN,
        CLEAN.replace(",", "\t"),
        EUROPEAN.replace(";", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        ("Messung für Müller; 3,5\n\n" + EUROPEAN).encode("cp1252"),
        *(CLEAN.encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32")),
        ("測定\n" + CLEAN).encode("shift_jis"),
        CLEAN + "\0" * 511,
        CLEAN + "\0" * 512,
        "sep=;\n" + EUROPEAN,
        "mass A\n# 1, 2\n" + CLEAN,
        "# " + CLEAN,
        CLEAN.replace("t,x", '"Time (s)","X [m]"'),
        CLEAN.replace("t,x", "t,x\ns,m"),
        CLEAN.replace("t,x", "time/s,x_m"),
        CLEAN.replace("\n", ",\n\n,,\n"),
        CLEAN + "31,\n32,NaN\n,\n",
        CLEAN.replace("\n", ",note\n"),
        CLEAN.replace("1350", '"1,350.0"'),
        EUROPEAN.replace("1350", "1.350,0"),
        CLEAN.replace("0.375", "3.75E-01"),
        "".join('"' + line.replace(";", '","') + '"\n' for line in EUROPEAN.splitlines()),
        "x,t\n" + "".join(f"{b},{a}\n" for a, b in ROWS[::-1]),
    ],
    ids=range(30),
)
def test_every_dialect_gives_the_clean_result(tmp_path, text):
    result = fit_text(tmp_path, text)
    close(result.values[g], 3, 1e-9)
    assert np.isfinite(result.residuals).sum() == 5


@pytest.mark.parametrize(
    "text, words",
    [
        (CLEAN.replace(".", ","), "line 3: it has 4 cells"),
        (CLEAN.replace("0.375", "abc"), "line 3: 'abc'"),
        ("t;x\n0;0\n1;1,500\n2;6\n", "line 3.*thousands"),
        (CLEAN.replace(",", ";").replace("1.25", "1,25"), "line 4.*decimal mark"),
        (CLEAN + "1,1\n", "line 7: the time goes back"),
        (CLEAN.replace("t,x\n", "t,x\n,3\n"), "line 2: the first sample has no time"),
        (CLEAN.replace("t,x", "t (ms),x"), "in ms"),
        (CLEAN.replace("t,x", "t,x\ns,cm"), "in cm"),
        (CLEAN.replace("t,x", "t,height"), "any of x, x_dot"),
        (CLEAN.replace("t,x\n", ""), "no header"),
        ("", "no header"),
        (CLEAN.replace("\n", ",1\n").replace("t,x,1", "t,x,x"), "both mean x"),
        (CLEAN + "Total,5\n", "line 7: 'Total'"),
        (b"PK\x03\x04", "workbook"),
    ],
    ids=range(14),
)
def test_an_ambiguous_file_gets_a_message(tmp_path, text, words):
    with pytest.raises(mc.ModelError, match=words):
        fit_text(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("header", ["Δx", "ẋ²", "Länge", "µ", "時間"])
def test_a_header_beyond_ascii_is_read_as_written(tmp_path, header, encoding):
    raw = CLEAN.replace("t,x", f"t,{header}").encode(encoding, "replace")
    columns = {"t": "t", header.encode(encoding, "replace").decode(encoding): "x"}
    close(fit_text(tmp_path, raw, columns=columns).values[g], 3, 1e-9)


def test_the_decimal_mark_can_be_stated(tmp_path):
    close(fit_text(tmp_path, "t;x\n0;0\n1;1,500\n2;6\n", decimal=",").values[g], 3, 1e-9)


JUNK = st.sampled_from([*(c.encode() for c in ',;\t" \n\r#a\0é-'), b"\xff", b"nan", b""])


@given(
    st.sampled_from([CLEAN, EUROPEAN]),
    st.lists(st.tuples(st.integers(0, len(CLEAN)), JUNK), max_size=3),
)
def test_a_mangled_file_gives_only_numbers_that_it_holds_or_a_message(
    tmp_path_factory, text, edits
):
    from modelc.fitting import measurements

    raw = text.encode()
    for place, junk in edits:
        raw = raw[:place] + junk + raw[place:]
    (path := tmp_path_factory.getbasetemp() / "mangled.csv").write_bytes(raw)
    try:
        data = measurements.read(FALL, path, None, None)
    except mc.ModelError as error:
        assert len(str(error)) > 30
        return
    # Junk can split a number into two good ones, or sign it. Short of that, nothing may change.
    if not any(junk in (b",", b";", b"\n", b"\r", b"-") for _, junk in edits):
        assert {
            row for row in zip(data.t, data.values[:, 0], strict=True) if np.isfinite(row[1])
        } <= set(ROWS)


def test_a_glitch_that_decides_the_fit_is_named():
    times = np.linspace(0, 20, 401)
    values = ringing(times) + np.random.default_rng(0).normal(0, 0.01, len(times))
    values[7] = 20
    result = mc.fit(SPRING, {"t": times, "x": values}, [k, c], params={k: 4})
    assert not result.ok and "x at t = 0.35" in result.message


def test_an_acceleration_is_not_taken_for_a_position():
    times = np.linspace(0, 5, 50)
    data = {"t": times, "x (m/s^2)": -4 * np.cos(2 * times)}
    options = {"params": {k: 3.5, c: 0}}
    with pytest.raises(mc.ModelError, match="'x_ddot'"):
        mc.fit(SPRING, data, [k], **options)
    close(mc.fit(SPRING, data, [k], columns={"x (m/s^2)": "x_ddot"}, **options).values[k], 4, 1e-8)


def test_results_pickle():
    times = np.linspace(0, 5, 50)
    found = mc.fit(SPRING, {"t": times, "x": ringing(times)}, [k, c], params={k: 3.9})
    found, linear = pickle.loads(pickle.dumps([found, mc.linearize(SPRING)]))
    close(found.values[k], 4, 1e-8)
    assert found.plot().lines and linear.model.states == SPRING.states
