import csv
import json
import re

import pytest
from nlgc.runtime.datafiles import read_rows


def tree(short):
    """Spells out `[INFORM [city $ ] ]`: capitals for an act, lower case for a slot, `$` for its placeholder."""
    short = re.sub(r"\[(\w+) \$", lambda match: f"[{match[1]} __ARG_{match[1].upper()}__", short)
    return re.sub(r"\[(\w+)", lambda match: f"[__{'DG' if match[1].isupper() else 'ARG'}_{match[1].upper()}__", short)


def only_row(tmp_path, content, name="rows.tsv"):
    (tmp_path / name).write_text(content, encoding="utf-8")
    (row,) = read_rows(tmp_path / name)
    return row


@pytest.mark.parametrize(
    ("tokenized", "text"),
    [
        ("two bench -s , three ferry -s and no child -s", "Two benches, three ferries and no children."),
        ("it is simple -ly , moderate -ly cheap -er . i like it .", "It is simply, moderately cheaper. I like it."),
        ("mo 's cafe does n't open at 7.30 or at -3", "Mo's cafe doesn't open at 7.30 or at -3."),
        ("it is old and it is door code is 12", "It is old and its door code is 12."),
        ("sorry , would you like a bus", "Sorry, would you like a bus?"),
        ("it runs until noon , when it rests", "It runs until noon, when it rests."),
        ("Written by a person", "Written by a person"),
    ],
)
def test_tokenized_references_become_sentences(tmp_path, tokenized, text):
    mr = "inform ( name = b & b (old) & co )"
    row = only_row(tmp_path, f"{mr} & {tokenized}\n", "rows.txt")
    assert (row.mr, row.text) == (mr, text)


def test_rnnlg_as_json_and_as_csv(tmp_path):
    item = ["?count(n=2;type=van)", "we have 2 van -s .", "2 vans"]
    row = only_row(tmp_path, "###\n# ours\n" + json.dumps([item], indent=2), "rows.json")
    assert (row.line, row.mr, row.text, row.extra) == (4, item[0], "We have 2 vans.", {"baseline": "2 vans"})
    assert only_row(tmp_path, "mr,ref\n" + ",".join(item[:2]), "rows.csv").text == row.text


def test_a_users_lower_case_text_is_left_alone(tmp_path):
    assert only_row(tmp_path, "mr,text\ncount(n=2),two vans\n", "rows.csv").text == "two vans"


@pytest.mark.parametrize(
    ("mr", "reference", "text"),
    [
        (
            "[SAY [sky fog ] [n 3 ] ] [SAY [sky sun ] [n 9 ] ]",
            "[SAY [sky Sun ] at [n $ ] ] , [SAY [sky fog ] at [n $ ] ]",
            "Sun at 9, fog at 3.",
        ),
        ("[SAY [n 3 ] ] [SAY [n 9 ] ]", "[SAY First [n $ ] ] [SAY then [n $ ] . ]", "First 3 then 9."),
        ("[SAY [a [n 1 ] ] [b [n 2 ] ] ]", "[SAY [b [n $ ] ] after [a [n $ ] ] ]", "2 after 1."),
        ("[YES [a x ] ] [SAY [city Bern ] ]", "[YES Yes in [city $ ] ]", "Yes in Bern."),
        ("[SAY [span between -2 and 5 ] ]", "[SAY From [span <number> to <number> ] ]", "From -2 to 5."),
        ("[SAY [span between 2 and 5 ] ]", "[SAY Stay between [span $ ] ]", "Stay between 2 and 5."),
        ("[SAY [span mid 40s ] ]", "[SAY In the [span mid <number> ] ]", "In the mid 40s."),
        (
            "[SAY [win_chance 20 ] [day 22 ] ]",
            "[SAY A [win_chance $ ] on the [day $ ] ]",
            "A 20 percent chance on the 22nd.",
        ),
        ("[SAY [day 3 ] ]", "Yes , [SAY it's the [day 3 ] rd . ]", "It's the 3rd."),
        ("[SAY [n 3 ] ]", "[SAY No vans until [n 3 ] . ]", "No vans until 3."),
        ("[SAY [n 3 ] ]", "[SAY About <number> ]", None),
        ("[SAY [n 3 ] ]", "[SAY In [city $ ] ]", None),
        ("[SAY [why too_far ] ]", "[SAY It is [why $ ] ]", None),
        ("[SAY [span mid 40s ] ]", "[SAY In the m [span id <number> ] ]", None),
    ],
)
def test_structured_references_are_restored_from_the_right_node(tmp_path, mr, reference, text):
    row = only_row(tmp_path, f"7\tAnd then?\t{tree(mr)}\t{tree(reference)}\n")
    assert (row.mr, row.query, row.text) == (tree(mr), "And then?", text)
    assert set(row.extra) == {"id", "structured" if text else "unrestored"}


def test_the_sep_form_takes_the_mr_with_real_values(tmp_path):
    hidden, real, said = tree("[SAY [time __time__1_ ] ]"), tree("[SAY [time 9 ] ]"), tree("[SAY At [time 9 ] ]")
    row = only_row(tmp_path, f"7\tWake me __sep__ {hidden}\t{said}\t{real}\t{{}}\n")
    assert (row.mr, row.query, row.text, row.extra["structured"]) == (real, "Wake me", "At 9.", said)
    assert only_row(tmp_path, f"7\tWake me __sep__ {real}\t{said}\n") == row


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("top", [["My export"], ["id", "query", "mr", "ref"]])
def test_treenlg_saved_by_a_spreadsheet(tmp_path, separator, top):
    with open(tmp_path / "rows.csv", "w", newline="") as stream:
        cells = ["7", 'So, "where"?', tree("[SAY [city Bern ] ]"), tree("[SAY Well , [city $ ] ]")]
        csv.writer(stream, delimiter=separator).writerows([top, cells])
    assert [(row.query, row.text) for row in read_rows(tmp_path / "rows.csv")] == [('So, "where"?', "Well, Bern.")]
