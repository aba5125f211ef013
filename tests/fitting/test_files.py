import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import sympy as sp
import xlwt
from hypothesis import given
from hypothesis import strategies as st

import modelc as mc
from tests.support import close, particle, x

g, k = sp.symbols("g k")
DATA = Path(__file__).parent / "data"
FALL = particle(g, params={g: 1})
ROWS = [(0, 0), (0.5, 0.375), (1.25, 2.34375), (2, 6), (30, 1350)]
CLEAN = "t,x\n" + "".join(f"{a},{b}\n" for a, b in ROWS)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def fit_text(tmp_path, text, **options):
    (tmp_path / "data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return mc.fit(FALL, tmp_path / "data.csv", [g], **options)


@pytest.mark.filterwarnings("error")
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
        CLEAN.replace("t,x", "Video: Time,Video: X\ns,m"),
        CLEAN.replace("t,x", "time/s,x_m"),
        CLEAN.replace("t,x", "t (s),x (m)").replace(",", "   "),
        CLEAN.replace("t,x", "t,x,Comment"),
        CLEAN.replace("\n", ",\n\n,,\n"),
        CLEAN + "31,\n32,NaN\n,\n",
        CLEAN.replace("\n", ",note\n"),
        CLEAN.replace("1350", '"1,350.0"'),
        EUROPEAN.replace("1350", "1.350,0"),
        CLEAN.replace("0.375", "3.75E-01"),
        "".join('"' + line.replace(";", '","') + '"\n' for line in EUROPEAN.splitlines()),
        "x,t\n" + "".join(f"{b},{a}\n" for a, b in ROWS[::-1]),
    ],
    ids=range(33),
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
        (CLEAN.replace("t,x", "t,Velocity: x"), "any of x, x_dot"),
        (CLEAN.replace("t,x\n", ""), "no header"),
        ("", "no header"),
        (CLEAN.replace("\n", ",1\n").replace("t,x,1", "t,x,x"), "both mean x"),
        (CLEAN + "Total,5\n", "line 7: 'Total'"),
        (CLEAN.replace("0,0\n", "#DIV/0!,0\n"), "line 2: '#DIV/0!'"),
        (CLEAN.replace("0.375", "#REF!"), "line 3: '#REF!'"),
        (b"PK\x03\x04", "workbook"),
    ],
    ids=range(17),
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


@pytest.mark.parametrize(
    "name, columns", [("no_header.txt", {0: "t", 1: "x"}), ("spaces_in_header.csv", None)]
)
def test_a_loggers_file_as_it_was_saved(name, columns):
    found = mc.fit(particle(-k * x, 1, params={k: 5}), DATA / name, [k], columns=columns)
    assert found.ok and found.values[k] == pytest.approx(9, abs=1e-3)


@pytest.mark.parametrize(
    "text",
    [CLEAN, CLEAN[4:], "Run 1\n" + EUROPEAN[4:], "# 1, 2\n" + CLEAN[4:], "mass,0.2\n" + CLEAN],
)
def test_columns_by_position_lose_no_sample(tmp_path, text):
    found = fit_text(tmp_path, text, columns={0: "t", 1: x})
    assert len(found.residuals) == 5 and found.values[g] == pytest.approx(3, 1e-9)


@pytest.mark.parametrize(
    "header, columns",
    [
        ("t,x\n# s,cm", None),
        ("s,cm\nt,x", None),
        ("t,x (counts)", None),
        ("t,x (cm)", {0: "t", 1: x}),
    ],
)
def test_a_unit_that_may_be_meant(tmp_path, header, columns):
    with pytest.warns(UserWarning, match="may be in (cm|counts)"):
        fit_text(tmp_path, CLEAN.replace("t,x", header), columns=columns)


def test_mistakes_with_positions(tmp_path):
    with pytest.raises(mc.ModelError, match="line 1: '#DIV/0!'"):
        fit_text(tmp_path, "#DIV/0!,0\n" + CLEAN[8:], columns={0: "t", 1: x})
    with pytest.raises(mc.ModelError, match="counted from 0"):
        fit_text(tmp_path, CLEAN, columns={1: "t", 2: x})
    close(mc.fit(FALL, np.array(ROWS), [g], columns={0: "t", 1: x}).values[g], 3, 1e-9)


def workbook(path, **sheets):
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    sheet.write(i, j, cell)
    else:
        book = openpyxl.Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", [".xlsx", ".xls"])
def test_workbooks(tmp_path, suffix):
    table = [("Free fall",), (), (None, "Time (s)", "x"), (), *((None, *row) for row in ROWS)]
    path = workbook(tmp_path / f"one{suffix}", notes=[("mass", 2)], run=[*table, (None, 31)])
    with pytest.warns(UserWarning, match="row 10.*1 of its 6"):
        close(mc.fit(FALL, path, [g]).values[g], 3, 1e-9)
    path = workbook(tmp_path / f"two{suffix}", a=ROWS, b=[(t, 2 * x) for t, x in ROWS])
    with pytest.raises(mc.ModelError, match="sheets 'a', 'b'"):
        mc.fit(FALL, path, [g], columns={0: "t", 1: x})
    for sheet, expected in (("a", 3), (1, 6)):
        close(
            mc.fit(FALL, path, [g], columns={0: "t", 1: x}, sheet=sheet).values[g], expected, 1e-9
        )


@pytest.mark.parametrize(
    "row, words",
    [
        ((40, "n.m."), "row 7: 'n.m.'"),
        ((40, True), "row 7: 'True'"),
        ((40, "2,400"), "row 7.*thousands"),
        ((datetime.time(0, 0, 40), 2400), "row 7: '00:00:40'"),
    ],
)
def test_a_cell_that_is_no_number(tmp_path, row, words):
    with pytest.raises(mc.ModelError, match=words):
        mc.fit(FALL, workbook(tmp_path / "data.xlsx", run=[("t", "x"), *ROWS, row]), [g])


@pytest.mark.filterwarnings("ignore:.*leaves out")
@pytest.mark.parametrize("first", [("#DIV/0!", 0), ("#DIV/0!", "#DIV/0!"), ("=1/0", "=1/0")])
def test_a_workbooks_first_sample_is_not_dropped(tmp_path, first):
    with pytest.raises(mc.ModelError, match="row 2"):
        mc.fit(FALL, workbook(tmp_path / "data.xlsx", run=[("t", "x"), first, *ROWS[1:]]), [g])
