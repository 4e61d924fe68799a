import json
import subprocess
import sys

import pytest
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime import load
from nlgc.runtime.generator import runtime_of
from nlgc.tui.app import make_app
from nlgc.tui.keys import COMMANDS
from nlgc.tui.state.review import ReviewOptions

pilot = pytest.mark.asyncio


def acts(reviewer):
    return [group.acts[0] for group in reviewer.review.worklist.shown]


@pilot
async def test_frequent_and_doubtful_shapes_come_first_and_filters_add_up(reviewing, run):
    async with reviewing(run) as reviewer:
        assert acts(reviewer) == ["confirm", "greet", "sold_out"]
        await reviewer.press("a")
        for label, left in [("unreviewed", ["greet", "sold_out"]), ("source llm", ["sold_out"]), ("failed", [])]:
            await reviewer.choose("f", label)
            assert acts(reviewer) == left
        await reviewer.press(*"aregxtvnpw", "down", "right", "down", "left")
        await reviewer.sees("No MR matches")
        await reviewer.press("escape")
        await reviewer.choose("f", "act greet")
        assert acts(reviewer) == ["greet"]


@pilot
async def test_search_finds_the_one_mr_within_its_shape_and_its_letters_decide_nothing(reviewing, run):
    async with reviewing(run) as reviewer:
        await reviewer.press("/", *"espresso", "enter")
        assert acts(reviewer) == ["confirm"]
        await reviewer.sees("6 cups of espresso, coming right up.")
        assert not reviewer.review.decisions.steps


@pilot
async def test_another_ranker_reorders_and_missing_scores_are_computed(reviewing, run):
    async with reviewing(run) as reviewer:
        await reviewer.choose("o", "rf5")
        assert reviewer.review.response.text == "Your order is 4 cups of chai."
        await reviewer.press("o", "end", "enter")
        await reviewer.retype("slots > fluncy")
        await reviewer.press("enter")
        await reviewer.sees("did you mean `fluency`?")
        await reviewer.retype("slots > fluency")
        await reviewer.press("enter")
        await reviewer.sees("Candidate 1 won on fluency")


@pilot
async def test_any_mr_can_be_typed_and_its_exact_prompt_read(reviewing, spec):
    async with reviewing(size=(100, 60), samples=20) as reviewer:
        await reviewer.press("m")
        await reviewer.retype("sold_out(drnk=cider)")
        await reviewer.press("enter")
        await reviewer.sees("did you mean `drink`?")
        await reviewer.retype("sold_out(drink=cider)")
        await reviewer.press("enter")
        await reviewer.sees("tmpl The cider is sold out.")
        await reviewer.press("p")
        runtime = runtime_of(load(spec))
        for line in runtime.llm.prompter.prompt(runtime.request("sold_out(drink=cider)").shape).text.splitlines():
            assert line in reviewer.screen


@pilot
async def test_a_saved_spec_is_reloaded_and_its_errors_are_shown_in_place(reviewing, run, spec):
    good = spec.read_text()
    async with reviewing(run, (100, 40)) as reviewer:
        spec.write_text(good.replace("slots drink, cups", "slots drink, cupz"))
        await reviewer.sees("did you mean `cups`?")
        await reviewer.sees("You ordered 4 cups of chai.")
        spec.write_text(good.replace("You ordered", "You have ordered") + 'ban "your order"')
        await reviewer.sees("You have ordered 4 cups of chai.")
        await reviewer.sees("the only one of 3 to pass")
        assert "cupz" not in reviewer.screen


@pilot
async def test_bad_rows_are_listed_and_markup_and_escape_codes_stay_text(reviewing, tmp_path):
    drink = "[b]x[/] \x1b[2J [@click=app.quit]"
    rows = [json.dumps({"mr": {"act": "sold_out", "drink": drink}, "query": "[/]\x07"}), "{oops", '{"mr": "dance()"}']
    (path := tmp_path / "[red]rows.jsonl").write_text("\n".join(rows))
    async with reviewing(path, (140, 30)) as reviewer:
        for text in ["The [b]x[/] \\x1b[2J [@click=app.quit] is sold out.", "[/]\\x07", "[red]rows.jsonl"]:
            await reviewer.sees(text)
        await reviewer.press("e")
        await reviewer.retype("[/i]\x1b[1m\nb")
        await reviewer.sees("[/i]\\x1b[1m b")
        await reviewer.press("escape", "end", "a")
        await reviewer.sees("this MR is invalid")
        await reviewer.sees("the spec has no act `dance`")


@pilot
async def test_a_long_run_opens_before_it_is_read_and_the_cursor_stays_put(save_run, spec):
    rows = [(f"sold_out(drink=d{n})", []) for n in range(100)] + [("confirm(drink=tea, cups=3)", [])] * 300
    app = make_app(ReviewOptions(spec, save_run(rows)))
    worklist = app.review.worklist
    assert len(worklist.items) == 100
    worklist.next_values()
    async with app.run_test() as pilot:
        await pilot.pause()
        await app.workers.wait_for_complete()
    assert [len(group.items) for group in worklist.shown] == [300, 100]
    assert worklist.current.mr == "sold_out(drink=d1)"


@pilot
async def test_mouse_palette_and_theme(reviewing, run):
    async with reviewing(run) as reviewer:
        await reviewer.pilot.click("MRList", offset=(20, 3))
        await reviewer.pilot.click("ResponseList", offset=(20, 2))
        await reviewer.pilot.click("KeyBar", offset=(3, 0))
        await reviewer.sees("✓ tmpl The cocoa is sold out.")
        await reviewer.press("ctrl+p", *"dark")
        await reviewer.sees("switch the theme")
        await reviewer.press("enter")
        await reviewer.until(lambda: not reviewer.app.current_theme.dark)


def test_no_two_commands_share_a_key():
    assert len({command.key for command in COMMANDS}) == len(COMMANDS)


@pytest.mark.parametrize(
    ("content", "code"), [("", "no-mrs"), ('{"nlgc_run": 1, "domain": "x", "settings": {}}\n', "bad-run")]
)
def test_an_input_that_cannot_be_reviewed_is_refused(spec, content, code):
    (path := spec.with_name("input.jsonl")).write_text(content)
    with pytest.raises(NlgcError, match=code):
        make_app(ReviewOptions(spec, path))


def test_listing_the_commands_does_not_import_textual_and_a_pipe_is_refused(spec):
    def nlgc(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "nlgc.cli", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    imported = nlgc("--help").stderr
    assert "click" in imported and "textual.app" not in imported
    refused = nlgc("review", spec)
    assert refused.returncode == 2 and "needs a terminal" in refused.stderr
