"""Follows docs/tutorial.md: writes its files, runs its commands, and looks for the output that it shows."""

import asyncio
import re
import shlex
from pathlib import Path

import pytest
from nlgc.cli.review import command as review_command
from nlgc.tui.app import make_app
from nlgc.tui.state.review import ReviewOptions

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"(?:(Save this as|Add this to) `(.+)`:\n\n)?```(\w+)\n((?s:.*?))```")


async def review(arguments):
    given = review_command.make_context("review", arguments).params
    app = make_app(ReviewOptions(given["spec"], given["input_file"], eager=not given["no_model"]))
    async with app.run_test() as pilot, asyncio.timeout(60):
        while app.review.worklist.reading:
            await pilot.pause(0.02)
        for key in re.findall(r"<kbd>(.+?)</kbd>", TUTORIAL):
            await pilot.pause()
            await pilot.press(key)


def follow(run):
    for verb, file, language, body in BLOCK.findall(TUTORIAL):
        if file:
            before = Path(file).read_text() + "\n" if verb == "Add this to" else ""
            Path(file).write_text(before + body)
        elif language == "python":
            exec(body, {})
        for command, *shown in [step.splitlines() for step in body.split("$ nlgc ")[1:]]:
            name, *arguments = shlex.split(command)
            if name == "review":
                asyncio.run(review(arguments))
                continue
            result = run(name, *arguments)
            assert result.exit_code == 0, result.output
            assert set(shown) <= set(result.output.splitlines()), result.output


def test_the_tutorial_ends_with_a_reviewed_domain_whose_ci_notices_a_change(folder, run):
    follow(run)
    spec = folder / "bikes.nlg"
    spec.write_text(spec.read_text().replace("There is no station that", "I found no station that"))
    assert run(*shlex.split(re.findall(r"\$ nlgc (eval .*)", TUTORIAL)[-1])).exit_code == 1


@pytest.mark.model
def test_the_step_that_uses_a_model(folder, run):
    blocks = BLOCK.findall(TUTORIAL)
    (folder / blocks[0][1]).write_text(blocks[0][3])
    run(*shlex.split(blocks[1][3].splitlines()[0])[2:])
    command = next(body for _, _, language, body in blocks if language == "sh")
    result = run(*shlex.split(command)[1:], "--model", "HuggingFaceTB/SmolLM2-135M-Instruct")
    assert result.exit_code == 0
    assert "airport" in result.stdout.splitlines()[0]
    assert re.search("^  (pass|FAIL)", result.stdout, re.MULTILINE)
