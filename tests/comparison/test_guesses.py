"""Each guess of the reader is reported and can be overruled, and a refusal names the right cure."""

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

from protokit.datasets import read_table
from protokit.datasets.table import column_names, limits
from tests.comparison.test_table import CLEAN, LINES, N, assert_clean, read


def with_kind(values, **options):
    return read(CLEAN.assign(kind=np.resize(values, N)).to_csv(index=False), **options)


def test_a_numeric_target_keeps_its_name():
    table = read(CLEAN.rename(columns={"count": "value"}).to_csv(index=False), "größe")
    assert table.y.name == "größe"
    assert "regression of 'größe'" in str(table)


@pytest.mark.parametrize("classes", [["NA", "EU", "APAC"], ["3G", "4G", "5G"], ["5%", "10%"]])
def test_classes_keep_their_names(classes):
    assert with_kind(classes).y.tolist() == list(np.resize(classes, N))
    frame = CLEAN.assign(kind=np.resize(classes, N))
    assert set(read_table(frame, "kind").y) == set(classes)


def test_a_word_taken_for_a_gap_is_reported_and_can_be_a_class():
    values = ["NA"] * 6 + ["MALE", "FEMALE"] * 12
    text = pd.DataFrame({"x": np.sin(np.arange(30)), "kind": values}).to_csv(index=False)
    assert len((table := read(text)).y) == 24
    assert "'NA' in 'kind'" in str(table)
    assert "--gap" in str(table)
    assert read(text, gaps=[]).y.tolist() == read(text, gaps="").y.tolist() == values


def test_any_value_can_mark_a_gap():
    frame = CLEAN.assign(count=[-999, *CLEAN["count"][1:]])
    for table in [read(frame.to_csv(), gaps="-999"), read_table(frame, "kind", gaps=[-999])]:
        assert table.X["count"].isna().tolist() == [True] + [False] * (N - 1)


def test_a_dropped_unit_is_reported_and_can_be_kept():
    text = CLEAN.assign(net=np.resize(["3G", "4G", "5G"], N)).to_csv(index=False)
    assert "'G' in 'net'" in str(read(text))
    assert set(read(text, text="net").X["net"]) == {"3G", "4G", "5G"}


def test_a_counter_is_the_input_when_nothing_else_is():
    x = np.arange(1, 61)
    assert read_table(pd.DataFrame({"x": x, "y": np.sin(x / 5)}), "y").X["x"].tolist() == list(x)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("n", range(N), range(N)),
        ("PatientId", range(0, 3 * N, 3), range(0, 3 * N, 3)),
        ("name", [f"case {i}" for i in range(N)], [f"case {i}" for i in range(N)]),
        ("day", pd.date_range("2024-01-20", periods=N), range(N)),
        ("site", ["north"] * N, ["north"] * N),
    ],
)
def test_a_column_that_was_left_out_can_be_kept(name, values, expected):
    text = CLEAN.assign(**{name: values}).to_csv(index=False)
    assert name not in read(text).X
    assert "--keep COLUMN" in str(read(text))
    assert read(text, keep=name).X[name].tolist() == list(expected)
    with pytest.raises(ValueError, match="cannot be kept"):
        read(text, keep=name, drop=name)


def test_rows_that_were_left_out_can_be_kept():
    lines = ["shop,x,kind,z", *(f"{'AB'[i % 2]},{i % 5},{'ab'[i % 2]},{i % 3}" for i in range(N))]
    lines += ["A,1,a", "Total,2,b,1"]
    assert len(read(lines).y) == N
    assert len(read(lines, keep_rows=True).y) == N + 2


def test_an_empty_target_is_not_blamed_on_too_few_rows():
    with pytest.raises(ValueError, match="'kind' has no value in 24 of its 24 rows") as error:
        with_kind([""])
    assert "Add rows" not in str(error.value)


def test_a_line_of_units_is_named():
    with pytest.raises(ValueError, match="line 2 is a second header"):
        read([LINES[0], "cm,pieces,name,class", *LINES[1:]], "größe")


@pytest.fixture
def book():
    book = Workbook()
    book.active.title = "data"
    for row in [CLEAN.columns, *CLEAN.to_numpy()]:
        book.active.append(list(row))
    return book


def saved(book, folder):
    book.save(path := folder / "book.xlsx")
    return path


def test_a_merged_heading_above_the_header(book, tmp_path):
    book.active.insert_rows(1)
    book.active["A1"], book.active["C1"], book.active["D1"] = "Measured", "Place", "Answer"
    book.active.merge_cells("A1:B1")
    assert_clean(read_table(saved(book, tmp_path), "kind"))


@pytest.mark.parametrize("lines", [0, 3, 30])
def test_a_sheet_of_notes_before_the_table(book, tmp_path, lines):
    notes = book.create_sheet("Read me", 0)
    for i in range(lines):
        notes.append([["field", "kind", "town"][min(i, 2)], "what it means"])
    assert_clean(table := read_table(path := saved(book, tmp_path), "kind"))
    assert "Read the sheet 'data'" in str(table)
    assert lines >= limits.MIN_ROWS or column_names(path) == list(CLEAN)
    with pytest.raises(ValueError, match="--sheet"):
        read_table(path, "kind", sheet="Read me")


def test_formulas_with_no_saved_values(book, tmp_path):
    for row in range(2, N + 2):
        book.active[f"D{row}"] = f"=A{row}*2"
    with pytest.raises(ValueError, match=r"formulas with no saved values.*save it again"):
        read_table(saved(book, tmp_path), "kind")


@pytest.mark.parametrize("cell", ["XFD1", "XFD9", "XFD90000"])
def test_a_stray_cell_costs_one_cell(book, tmp_path, cell, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SPAN", 20_000)
    book.active[cell] = "x"
    assert_clean(read_table(saved(book, tmp_path), "kind"))
    book.active["XFD2"].font = Font(bold=True)
    with pytest.raises(ValueError, match="right of the table"):
        read_table(saved(book, tmp_path), "kind")
