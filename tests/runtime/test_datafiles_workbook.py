import datetime
import random
import zipfile

import openpyxl
import pytest
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime.datafiles import read_rows


def saved(tmp_path, number_format="General", **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["B2"].number_format = number_format
    workbook.save(tmp_path / "rows.xlsx")
    return tmp_path / "rows.xlsx"


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (42, "0000", "0042"),
        (5550100, "000\\-0000", "555-0100"),
        (12.5, "0.00", "12.50"),
        (-1234.5, '"$"#,##0.00;[Red]("$"#,##0.00)', "-1234.50"),
        (1234.5, '"€"#,##0.00', "€1234.50"),
        (42, '"TX-"0000', "TX-0042"),
        (1500, '#,##0,"K"', "1500"),
        (2.675, "0.00", "2.68"),
        (0.25, "0%", "25%"),
        (0.1 + 0.2, "General", "0.3"),
        (0, "General", "0"),
        (False, "General", "false"),
        (datetime.date(2031, 3, 5), "mm-dd-yy", "2031-03-05"),
        (datetime.datetime(2031, 3, 5, 14, 30), "m/d/yy h:mm", "2031-03-05 14:30"),
        (datetime.time(14, 30), "h:mm AM/PM", "2:30 PM"),
        (datetime.time(9, 5), "hh:mm", "09:05"),
        (datetime.timedelta(hours=26), "[h]:mm", "26:00"),
    ],
)
def test_a_cell_is_read_as_it_is_seen(tmp_path, value, number_format, shown):
    (row,) = read_rows(saved(tmp_path, number_format, data=[["act", "value"], ["say", value]]))
    assert row.mr == {"act": "say", "slots": {"value": shown}}


def test_notes_titles_and_bad_cells(tmp_path):
    data = [["Examples"], [], ["MR", "Text"], ["a()", "#N/A"], ["b()", "=A1"], [], ["c()", "C.", "=A1"]]
    rows = list(read_rows(saved(tmp_path, notes=[["Read me"]], data=data)))
    assert [(row.line, row.mr) for row in rows] == [(4, None), (5, None), (7, "c()")]
    assert "#N/A" in rows[0].error.message
    assert "recalculate" in rows[1].error.hint


def test_a_formula_gives_its_saved_result(tmp_path):
    path = saved(tmp_path, data=[["act", "n"], ["a", 1], ["a", "=B2+1"]])
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(tmp_path / "calculated.xlsx", "w") as target:
        for name in source.namelist():
            part = source.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            target.writestr(name, part.replace(b"<v></v>", b"<v>2</v>"))
    assert [row.mr["slots"]["n"] for row in read_rows(tmp_path / "calculated.xlsx")] == ["1", "2"]


def test_two_sheets_of_mrs_are_ambiguous(tmp_path):
    with pytest.raises(NlgcError, match="`old` and `new`"):
        list(read_rows(saved(tmp_path, old=[["mr"], ["a()"]], new=[["mr"], ["b()"]])))


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path):
    path = saved(tmp_path, data=[["mr"]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(20_000_000))
    with pytest.raises(NlgcError, match="unpacks"):
        list(read_rows(path))


def test_a_damaged_workbook_is_refused_or_read_right(tmp_path):
    path = saved(tmp_path, data=[["mr"], ["a()"]])
    sound, chance = path.read_bytes(), random.Random(0)
    for _ in range(40):
        at = chance.randrange(4, len(sound))
        path.write_bytes(sound[:at] + chance.randbytes(4) + sound[at + 4 :])
        try:
            assert [row.mr for row in read_rows(path)] == ["a()"]
        except NlgcError as error:
            assert error.diagnostics[0].span.file == str(path)
