import csv
import json
import os
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime.datafiles import Row, read_rows, write_csv

SLOTS = ["city", "temp_high", "reference"]
CLEAN = 'mr,text\n"inform(city[Köln], temp_high[3])","Cold, at 3."\nbye(),Bye.\n'
PAIRS = [("inform(city[Köln], temp_high[3])", "Cold, at 3."), ("bye()", "Bye.")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")

    def read(content, name="rows.csv", slots=()):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_rows(folder / name, slots))

    return read


def outcome(rows):
    return [(row.line, row.error.code if row.error else row.mr) for row in rows]


@pytest.mark.parametrize("name", ["rows.csv", "rows.txt"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("mr,text", " MR , Reference "),
        "Examples (draft),\n,\n" + CLEAN.replace("\nbye", "\n,\n\nbye"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("bye()", "mr,text\nbye()"),
        "sep=;\nmr;text\ninform(city[Köln], temp_high[3]);Cold, at 3.\nbye();Bye.",
        "#\tutterance\tmr\n1\tCold, at 3.\tinform(city[Köln], temp_high[3])\n2\tBye.\tbye()\n",
    ],
)
def test_an_untidy_table_reads_like_the_clean_one(read, content, name):
    assert [(row.mr, row.text) for row in read(content, name)] == PAIRS


def test_a_row_keeps_its_first_line_and_other_columns(read):
    rows = read('Query,mr,My Note\n"two\nlines",a(),x\n,b()\n')
    assert rows == [Row(2, "a()", "two\nlines", extra={"my note": "x"}), Row(4, "b()", extra={"my note": ""})]


def test_one_column_for_each_slot(read):
    content = "Intent,City,Temp High,Reference,Author,Text\ninform,Oslo,0,0042,me,Zero.\nbye,,,,,\n"
    first, second = read(content, slots=SLOTS)
    assert first.mr == {"act": "inform", "slots": {"city": "Oslo", "temp_high": "0", "reference": "0042"}}
    assert (first.text, first.extra) == ("Zero.", {"author": "me"})
    assert second.mr == {"act": "bye", "slots": {}}


def test_with_no_spec_every_other_column_is_a_slot(read):
    assert read("City,Temp High,ref\nOslo,4,Four.\n")[0].mr == {"slots": {"city": "Oslo", "temp_high": "4"}}


def test_a_title_that_names_a_slot_is_not_the_header(read):
    assert outcome(read("City,all\ncity,temp_high\nOslo,4\n", slots=SLOTS)) == [
        (3, {"slots": {"city": "Oslo", "temp_high": "4"}})
    ]


def test_unquoted_cells_that_are_not_ambiguous(read):
    assert read("mr\ninform(a[1], b[2])\n")[0].mr == "inform(a[1], b[2])"
    assert read('mr\ttext\na()\t"Dune" is long.\n')[0].text == '"Dune" is long.'


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("mr,MR\na(),b()\n", "could both be `mr`"),
        ("mr,response,utterance\na(),x,y\n", "could both be `text`"),
        ("act,ctiy\ninform,Oslo\n", "nearly the slot `city`"),
        ("act,slots\ninform,city=Oslo\n", "several slots"),
        ('"inform(a[1])",One.\n', "no header row"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old .xls"),
        (b"PK\x03\x04 cut short", "not a readable .xlsx"),
        ("mr" + ",x" * 1000, "1,000 columns"),
    ],
)
def test_an_unreadable_file_names_its_cause_and_place(read, content, words):
    with pytest.raises(NlgcError, match=words) as raised:
        read(content, slots=SLOTS)
    assert raised.value.diagnostics[0].span.file.endswith("rows.csv")


def test_a_missing_file(tmp_path):
    with pytest.raises(NlgcError, match="can't read"):
        list(read_rows(tmp_path / "absent.csv"))


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"inform(a[1], b[2])", "data-split"),
        (b"a(),Well, then.", "data-split"),
        (b'a(),"never closed', "data-quote"),
        (b"a(),K\xf6ln", "data-encoding"),
        (b",Only text.", "data-row"),
        (b"a(),#REF!", "data-row"),
        (b"a()," + b"x" * 200_000, "data-limit"),
        (b"a()" + b"," * 2_500_000, "data-limit"),
    ],
    ids=range(8),
)
def test_a_bad_row_spoils_no_other(read, line, code):
    rows = read(b"mr,text\n" + line + b"\nb(),B.\nc(),C.\n")
    assert outcome(rows) == [(2, code), (3, "b()"), (4, "c()")]
    assert rows[0].error.span.line == 2


def test_json_lines(read):
    lines = [
        '{"MR": "a()", "query": "Q?", "text": "T.", "ID": 7}',
        '{"act": "pay", "slots": {"sum": 12.50}, "text": "Paid.", "id": 8}',
        '{"act": "pay", "sum": 3, "fee": 1.5e3}',
        '[{"act": "a"}, {"act": "b"}]',
    ]
    assert read("\n".join(lines), "rows.jsonl") == [
        Row(1, "a()", "Q?", "T.", extra={"id": 7}),
        Row(2, {"act": "pay", "slots": {"sum": "12.50"}}, text="Paid.", extra={"id": 8}),
        Row(3, {"act": "pay", "sum": 3, "fee": "1500"}),
        Row(4, [{"act": "a"}, {"act": "b"}]),
    ]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('{"mr": "a()"', "data-json"),
        ('{"mr": {"a": NaN}}', "data-json"),
        ('{"mr": {"a": 1, "a": 2}}', "data-ambiguous"),
        ('{"mr": "\\ud800"}', "data-encoding"),
        ('{"mr": "a()", "text": ["x"]}', "data-row"),
        ('{"text": "x"}', "data-row"),
        ('{"mr": ' + "[" * 100_000, "data-limit"),
        ('{"mr": ' + "1" * 5000 + "}", "data-limit"),
    ],
    ids=range(8),
)
def test_a_bad_json_line_spoils_no_other(read, line, code):
    assert outcome(read(line + '\n{"mr": "b()"}', "rows.jsonl")) == [(1, code), (2, "b()")]


def test_a_json_document_gives_each_row_its_line(read):
    content = '[\n {"mr": "a(x[1], y])"},\n {"mr": oops},\n\n "b()",\n]'
    assert outcome(read(content, "rows.json")) == [(2, "a(x[1], y])"), (3, "data-json"), (5, "b()")]
    assert outcome(read('[\n"a()",\n', "rows.json")) == [(2, "a()"), (2, "data-json")]
    assert outcome(read('{\n"mr": "a()"\n}\n{\n"mr": "b()"\n}', "rows.txt")) == [(1, "a()"), (4, "b()")]


@pytest.mark.parametrize(("bad", "code"), [('{"act": oops}', "data-json"), ('{"a": 1, "a": 2}', "data-ambiguous")])
def test_a_bad_item_of_an_array_on_one_line_spoils_no_other(read, bad, code):
    assert outcome(read(f'[{bad}, {{"act": "b"}}]', "rows.json")) == [(1, code), (1, {"act": "b"})]


@pytest.mark.parametrize(
    "bad",
    ['{"mr": oops}', '{"mr": "x(], })" "text": "X."}', '["x()" "X."]', "oops", '{"mr": "x()"', '{"mr": {"x": 1}', "}"],
)
def test_rows_of_any_form_are_read_after_a_syntax_error_on_their_line(read, bad):
    content = f'["a()", {bad}, {{"text": "B.", "mr": "b()"}}, "c()", ["d()", "D."], {{"mr": "e()"}}]'
    assert [mr for _, mr in outcome(read(content, "rows.json"))] == ["a()", "data-json", "b()", "c()", "d()", "e()"]


def test_a_bad_last_item_leaves_its_array_closed(read):
    assert outcome(read('["a()", oops]\n["b()"]', "rows.json")) == [(1, "a()"), (1, "data-json"), (2, "b()")]


def test_an_error_says_how_much_an_unclosed_quote_hides(read):
    hidden = '{"mr": "a()}, "b()", "c()"'
    bad, last = read(f'[{hidden}, {{"mr": "d()"}}]', "rows.json")
    assert f"skipped {len(hidden)} characters" in bad.error.message
    assert last.mr == "d()"


def test_one_mr_a_line(read):
    content = "# mine\ninform(a[1], text, mr)\n\n[__DG_YES__ [__ARG_A__ x, y, z ] ]\n"
    assert outcome(read(content, "rows.txt")) == [(2, "inform(a[1], text, mr)"), (4, content.splitlines()[3])]


@pytest.mark.parametrize(
    ("header", "line"),
    [("", "a()"), ("", '{"mr": "a()"}'), ("", '[{"act": "a"}]'), ("mr,text\n", "a(),A."), ("", "1\tq\t[__DG_A__ ]")],
)
def test_standard_input_is_answered_before_it_ends(monkeypatch, header, line):
    source, sink = os.pipe()
    os.set_blocking(source, False)  # A read past what was written fails the test, where it would hang it.
    with open(source) as stdin, open(sink, "w", buffering=1) as writer:
        monkeypatch.setattr(sys, "stdin", stdin)
        writer.write(header)
        rows = read_rows("-")
        for _ in range(3):
            writer.write(line + "\n")
            assert next(rows).mr
        rows.close()
        assert not stdin.closed


def test_memory_does_not_grow_with_the_file(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("mr,text\n" + f"a(),{'Word ' * 200}\n" * 5000)
    tracemalloc.start()
    count = sum(1 for _ in read_rows(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 5000
    assert peak < path.stat().st_size / 10


def test_written_cells_stay_text_in_a_spreadsheet(tmp_path):
    write_csv(path := tmp_path / "written.csv", ["mr"], [["=1+1", " @x", "-a", "0042", -3, None, "北京"]])
    written = path.read_text("utf-8")
    assert written.startswith("\ufeff")
    assert list(csv.reader(written.splitlines()))[1] == ["'=1+1", "'@x", "'-a", "'0042", "-3", "", "北京"]


CELLS = st.text(st.sampled_from("'=+-@0,;\t\n\" A") | st.characters(codec="utf-8", exclude_characters="\0\r"))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(CELLS.map(str.strip), CELLS.map(str.strip)), max_size=4))
def test_written_csv_reads_back(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_csv(path, ["mr", "text", "note"], [("a()", *pair) for pair in pairs])
    assert [(row.text or "", row.extra["note"]) for row in read_rows(path)] == pairs


PIECES = [
    *'\t\n\r,;"[]{}:#& ',
    "mr",
    "text",
    "act",
    "city",
    "sep=",
    "a(",
    ")",
    "\\u",
    '"mr"',
    "1.5",
    " -s",
    "PK\x03\x04",
]
PIECES += ["[__DG_A__ ", "[__ARG_A__ ", "__ARG_A__ ", "] ", "<number> ", "__sep__", "1\tq\t[__DG_A__ ]\t"]


@settings(derandomize=True, deadline=None, database=None, max_examples=600)
@given(
    st.lists(st.sampled_from([piece.encode() for piece in PIECES]) | st.binary(max_size=2), max_size=40),
    st.sampled_from(["x.csv", "x.json", "x.jsonl", "x.txt"]),
    st.sampled_from([(), SLOTS]),
)
def test_no_bytes_give_a_traceback(read, pieces, name, slots):
    try:
        rows = read(b"".join(pieces), name, slots)
    except NlgcError as error:
        assert error.diagnostics[0].span.file
    else:
        assert all((row.mr is None) != (row.error is None) for row in rows)
        json.dumps([(row.mr, row.query, row.text) for row in rows], ensure_ascii=False).encode()
