import asyncio
import os
import re
import shutil
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest
from nlgc.evaluation.records import Record
from nlgc.evaluation.runs import write_run
from nlgc.runtime import load
from nlgc.runtime.answers import Candidate
from nlgc.runtime.generator import runtime_of
from nlgc.tui.app import make_app
from nlgc.tui.state.review import ReviewOptions
from textual.events import Paste

HERE = Path(__file__).parent
# Each MR, with its candidates' texts, fluency and pseudo-BLEU.
RUN = {
    "sold_out(drink=cocoa)": [("Sorry, the cocoa is sold out today.", 0.8, 0.4)],
    "confirm(drink=chai, cups=4)": [
        ("4 cups of chai, coming right up.", 0.9, 0.2),
        ("Your order is 4 cups of chai.", 0.6, 0.5),
        ("4 cups of chai and a muffin, coming right up.", 0.95, 0.1),
    ],
    "confirm(drink=espresso, cups=6)": [("6 cups of espresso, coming right up.", 0.9, 0.2)],
    "confirm(drink=juice, cups=5)": [("5 cups of juice, coming right up.", 0.9, 0.2)],
    "greet(customer=Guest)": [("Hello, stranger.", 0.7, 0.1)],
}
# Borders and scrollbars are Textual's to draw, so a snapshot holds only our own text and marks.
_CHROME = re.compile("[─━│╭╮╰╯▀-▟\xa0]")


@pytest.fixture
def spec(tmp_path):
    return Path(shutil.copy(HERE / "cafe.nlg", tmp_path))


@pytest.fixture
def save_run(spec):
    def save(rows):
        generator, path, records = load(spec), spec.with_name("run.jsonl"), []
        for mr, texts in rows:
            candidates = [
                Candidate(text, "", generator.verify(mr, text), {"fluency": fluency, "pbleu": pbleu})
                for text, fluency, pbleu in texts
            ]
            best = next((candidate.text for candidate in candidates if candidate.verdict.ok), None)
            text = best or generator.generate(mr, via="template").text
            records.append(Record(mr, text, "llm" if best else "template", candidates=candidates))
        write_run(path, runtime_of(generator).domain, records, {})
        return path

    return save


@pytest.fixture
def run(save_run):
    return save_run(RUN.items())


class Reviewer:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app, self.review = pilot, pilot.app, pilot.app.review

    @property
    def screen(self):
        rows = defaultdict(list)
        for text in ElementTree.fromstring(self.app.export_screenshot()).iterfind(".//{*}g/{*}text"):
            rows[float(text.get("y"))].append((float(text.get("x")), float(text.get("textLength", 0)), text.text or ""))
        lines = []
        for _, pieces in sorted(rows.items()):
            ends = [0, *(x + length for x, length, _ in pieces)]
            joined = "".join(" " * (x > end + 1) + text for (x, _, text), end in zip(pieces, ends, strict=False))
            lines.append(" ".join(_CHROME.sub(" ", joined).split()))
        return "\n".join(filter(None, lines)) + "\n"

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    async def retype(self, text):
        await self.press("ctrl+u")
        self.app.post_message(Paste(text))
        await self.pilot.pause()

    async def choose(self, key, label):
        await self.press(key, "home")
        labels = [option.prompt.plain for option in self.app.screen.query_one("OptionList").options]
        await self.press(*["down"] * next(index for index, text in enumerate(labels) if label in text), "enter")

    async def until(self, condition):
        async with asyncio.timeout(120):
            while not condition():
                await self.pilot.pause(0.02)
        await self.pilot.pause()

    async def sees(self, text):
        try:
            async with asyncio.timeout(15):
                await self.until(lambda: text in self.screen.replace("\n", " "))
        except TimeoutError:
            pytest.fail(f"{text!r} is not on the screen:\n{self.screen}")

    async def settled(self):
        await self.until(lambda: not (self.review.scheduler.busy or self.review.worklist.reading))

    async def matches(self, name):
        """UPDATE_SNAPSHOTS=1 writes the snapshot anew."""
        await self.settled()
        path = HERE / "snapshots" / f"{name}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(self.screen, encoding="utf-8")
        assert self.screen == path.read_text(encoding="utf-8")


@pytest.fixture
def reviewing(spec):
    @asynccontextmanager
    async def start(input=None, size=(80, 24), backend=None, **options):
        options = ReviewOptions(options.pop("spec", spec), input, **{"eager": backend is not None, **options})
        async with make_app(options, backend).run_test(size=size) as pilot:
            await pilot.pause()
            yield Reviewer(pilot)

    return start
