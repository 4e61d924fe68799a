import subprocess
import sys

import pytest
from nlgc.runtime import load
from nlgc.runtime.backends.protocol import Completion
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.phrasebook import upkeep

SPEC = """
domain shop
language en
allow "have", "got", "waiting", "ready", "parcel", "there", "code", "still", "sent", "goes"

slot city: text    { text value  delex  shared  sample "Salem", "Bristol"  say "in {{ value }}" }
slot region: text  { text value  delex  optional_mention  sample "Vermont"  say "near {{ value }}" }
slot count: number { delex  unit "box"  sample 4, 6  say "{{ value }} {{ unit }}" }
slot wait: number  { delex  unit "minute"  sample 25, 35  say "a {{ value }} minute wait" }
slot item: enum open { text value  tea  coffee  rice  class drink "tea", "coffee" }
slot tags: list of text { text value  delex  sample "red", "blue", "green" }
slot paid: bool    { yes "paid"  no "unpaid" }
slot pin: text     { sensitive  sample "7391", "5284"  say "the code {{ value }}" }
slot overdue: bool { sensitive  yes "overdue"  no "on time" }
slot account: text { sensitive  silent }
slot source: text  { silent }
slot origin { city?, region? }

act inform { say "You have {{ rest }}." }
act warn   { policy approved  cue "careful"  say "Careful, you have {{ rest }}." }
act legal  { policy template  cue "notice"  say "Notice, you have {{ rest }}." }
relation contrast { join "but" }
relation join { join "and" }
"""


class Scripted:
    """A backend that writes the given texts in turn, and keeps what it was shown."""

    name = "scripted"

    def __init__(self, *texts):
        self.texts, self.prompts, self.written = texts, [], 0

    def sample(self, pull):
        while request := pull():
            self.prompts.append(request.prompt.text)
            for _ in range(request.count):
                text = self.texts[self.written % len(self.texts)]
                self.written += 1
                if isinstance(text, Exception):
                    raise text
                yield request, Completion(text, "stop", -1.0)


@pytest.fixture(scope="session")
def spec_text():
    return SPEC


@pytest.fixture
def spec(tmp_path):
    (path := tmp_path / "shop.nlg").write_text(SPEC)
    return path


@pytest.fixture
def edit(spec):
    def replace(old, new):
        assert old in spec.read_text()
        spec.write_text(spec.read_text().replace(old, new))

    return replace


@pytest.fixture
def opened(spec):
    """A new generator, whose model writes `texts`."""
    return lambda *texts, **settings: load(spec, Scripted(*texts or ["Nonsense"]), **{"rank": "slots"} | settings)


@pytest.fixture
def scripted():
    return Scripted


@pytest.fixture
def store():
    """Adds `checked` entries, as `nlgc precompute` does."""
    return lambda generator, entries: upkeep.add_checked(*parts_of(generator), entries)


@pytest.fixture
def renew():
    return lambda generator: upkeep.renew(*parts_of(generator))


@pytest.fixture
def findings():
    """What `nlgc check` says of the phrasebook."""
    return lambda generator: list(upkeep.diagnostics(*parts_of(generator)))


@pytest.fixture
def instant():
    """The answer that the server would give at once, if there is one."""
    return lambda generator, *asked, **options: runtime_of(generator).pipeline.peek(
        runtime_of(generator).request(*asked, **options)
    )


def parts_of(generator):
    return runtime_of(generator).file, runtime_of(generator).staleness


@pytest.fixture
def nlgc():
    def run(*arguments, python=()):
        command = [sys.executable, *python, "-m", "nlgc.cli", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True)

    return run
