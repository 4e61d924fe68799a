import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from nlgc.dsl.diagnostics import NlgcError
from nlgc.evaluation.redaction import redacted
from nlgc.evaluation.runs import Run, is_run, write_run

MR = "inform(item=sofa, price=300)"
PAID = 'paid(payer="Ada Quill", card="4929 8812")'


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text(max_size=30), min_size=1, max_size=3), st.none() | st.text(max_size=20))
def test_a_record_reads_back_as_it_was_written(record, save, texts, query):
    written = record(MR, *texts, query=query, references=texts, seconds=0.5)
    written.candidates[0].scores["slots"] = 0.25
    run = Run(save(written, style="s2s"))
    assert (list(run), run.domain, run.settings) == ([written], "shop", {"style": "s2s"})


def test_a_damaged_record_spoils_only_itself_and_a_half_written_one_is_not_there(record, save):
    path = save(record(MR, "A."), record(MR, "B."), record(MR, "C."))
    header, first, second, third = path.read_text().splitlines(keepends=True)
    path.write_text(header + first.replace('"samples": [0]', '"samples": [7]') + second + third[:40])
    run = Run(path)
    assert (len(run), run[1].text) == (2, "B.")
    with pytest.raises(NlgcError, match=r"damaged(.|\n)*run.jsonl:2"):
        run[0]


def test_a_run_can_be_read_while_it_is_written(record, domain, tmp_path):
    def records():
        yield record(MR, "A.")
        assert Run(tmp_path / "live.jsonl")[0].text == "A."

    assert write_run(tmp_path / "live.jsonl", domain, records(), {})


def test_other_files_and_later_formats_are_refused(spec, domain, tmp_path):
    (tmp_path / "later.jsonl").write_text('{"nlgc_run": 2, "settings": {}}\n')
    assert not is_run("data.csv")
    with pytest.raises(NlgcError, match="not a saved run"):
        Run("data.csv")
    with pytest.raises(NlgcError, match="newer-format"):
        Run("later.jsonl")
    with pytest.raises(NlgcError, match="exists and is not a saved run"):
        write_run(spec, domain, [], {})


def test_a_run_that_fails_before_its_first_record_leaves_the_earlier_one(record, save, domain):
    def interrupt():
        raise KeyboardInterrupt

    path = save(record(MR, "A."))
    with pytest.raises(KeyboardInterrupt):
        write_run(path, domain, iter(interrupt, None), {})
    assert Run(path)[0].text == "A."


def test_no_sensitive_value_is_written(record, save, domain):
    texts = ["Paid by Ada Quill with card 4929 8812.", "Ms QUILL paid with the card ending in 812, 49298812."]
    path = save(record(PAID, *texts, query="did ada pay with 4929?", references=texts))
    assert not any(piece in path.read_text().lower() for piece in ("ada", "quill", "4929", "812"))
    (saved,) = Run(path)
    assert saved.text == "Paid by Kim Doe with card 1111."
    assert [candidate.verdict.ok for candidate in saved.candidates] == [True, False]
    assert redacted(domain, saved).text == saved.text


@pytest.mark.parametrize("spelling", ["adaquill", "AdaQuill@example.org", "aquill7", "Q-u-i-l-l", "Áda Quíll", "adaq"])
def test_no_spelling_of_a_sensitive_value_is_in_any_field(record, save, spelling):
    mr, text = PAID.replace(")", f', memo="gift of {spelling}")'), f"Paid by {spelling}."
    path = save(*(record(each, text, query=text, references=[text]) for each in (PAID, mr)))
    assert spelling not in path.read_text()
    assert all(saved.references[0].startswith("Paid by #") for saved in Run(path))
    assert "gift of #" in Run(path)[1].mr


def test_a_redacted_mr_can_still_be_read(record, domain):
    mr = 'paid(payer="Ada Quill", card="2026", ref=QUILL7, day=2026-03-04)'
    saved = redacted(domain, record(mr, "Paid."))
    assert "ref=R1, day=2026-03-04" in saved.mr
    assert domain.template(domain.read(saved.mr))


def test_a_sensitive_yes_or_no_and_a_figure_in_words_are_not_written(record, domain):
    yes, no = (redacted(domain, record(f"age(adult={value})", f"It is {value}.")) for value in ("yes", "no"))
    assert (yes.mr, yes.text, yes.candidates) == (no.mr, no.text, [])
    assert redacted(domain, record(PAID, "Paid with card forty-nine.")).text == "Paid with card #-#."
