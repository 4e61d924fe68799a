import re
from random import Random

import pytest
from click.testing import CliRunner
from nlgc.cli.commands import nlgc

NAMES = ["a", "b", "c", "d", "a.b", "value", "rest", "act", "slots", "label", "É", "_"]
TEXTS = [
    '"x"',
    '"y z"',
    '"no x"',
    '"_"',
    '"7"',
    '"1.5"',
    '"?"',
    '"none"',
    '"{a}"',
    '","',
    '"北京"',
    '"-"',
    '"\\n."',
    '" "',
]
PIECES = [
    *("{{ %s }}", "{{ %s.value }}", "{{ %s.label }}", "{{ value }}", "{{ value.words }}", "{{ value.either }}"),
    *(
        "{{ rest }}",
        "{{ asked }}",
        "{{ unknown }}",
        "{{ said }}",
        "{{ unit }}",
        "{{ label }}",
        "{{ p }}",
        "a",
        "not",
        "?",
    ),
    *("{{ 'x' if %s > 1 }}", "{{ 'x' if value < 'a' }}", "{{ list(%s, 1) }}", "{{ %s() }}", "{{ -%s }}", "{{ list }}"),
    *("{{ 'x' if %s in ['x'] }}", "{% if %s.yes %}x{% endif %}", "\ue000", "\ue0007\ue001", "\ue002", ".", ","),
]
VALUES = ["x", "y", "7", "-0.50", "yes", "?", "none", "dontcare", "[x, y]", "[]", '"{b}"', "北京", "1" * 40, '"."']
FLAGS = ["delex", "sensitive", "silent", "optional_mention", "needs_cue", "shared", "loose"]


class SpecWriter:
    """Odd specs over a few names, so that many of them compile."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.names = self.random.sample(NAMES[:4], 3) + self.some(NAMES[4:], 1)
        self.top = [name for name in self.names if "." not in name]

    def one(self, options):
        return self.random.choice(options)

    def some(self, options, most):
        return self.random.sample(options, self.random.randint(0, min(most, len(options))))

    def text(self):
        return self.one(TEXTS[:-1] if self.random.random() < 0.98 else TEXTS)

    def template(self, pieces=PIECES):
        return '"' + " ".join(piece.replace("%s", self.one(self.top)) for piece in self.some(pieces, 3)) + '"'

    def say(self):
        tests = ["", "", " = x", ' like "*"', " = none"]
        when = [self.one(["", "not "]) + name + self.one(tests) for name in self.some([*self.top, "value"], 2)]
        return f"say {self.template()}" + (" when " + self.one([", ", " or "]).join(when)) * bool(when)

    def slot(self, name, earlier):
        text = self.text
        kinds = {
            ": text": [],
            ": list": [],
            ": number": [f"unit {text()}", "ordinal", f"no {text()}"],
            ": number open": [f"unit {text()}", "ordinal", f"no {text()}"],
            ": bool": [f"yes {text()}", f"no {text()}"],
            "": [],
        }
        entries = [
            f"y = {text()} {{ negates x }}",
            f"z {{ cue {text()} {self.say()} }}",
            "w { silent }",
            text(),
            'class m "*"',
        ]
        kinds |= {kind: [*entries, f"class k {text()}"] for kind in (": enum", ": enum open", ": list of enum")}
        kinds |= {f": {self.one(['like', 'not'])} {other}": [] for other in earlier[:1]}
        kind = self.one(list(kinds))
        common = [*FLAGS, "text value", f"text template {self.template()}", f"text name {text()}", f"cue {text()}"]
        common += [f"sample {text()}", "frame f", f"label {text()}", f"ask {self.template()}", self.say(), self.say()]
        parts = ", ".join(part + self.one(["?", "?", ""]) for part in self.some(self.top, 2)) if not kind else ""
        body = ["x" * ("enum" in kind), parts, *self.some(kinds[kind], 3), *self.some(common, 4)]
        return f"slot {name}{kind} {{\n  " + "\n  ".join(body) + "\n}"

    def act(self, name):
        slots = ", ".join(slot + self.one(["?", "?", ""]) for slot in self.some(self.top, 3)) or "none"
        parts = [f"slots {slots}", self.say(), self.say(), "denies", "merges", "mood question", 'join "or"']
        parts += [f"{keyword} {self.text()}" for keyword in ("cue", "closing", "text", "starter", "define")]
        parts += ["ordered", f"defers {self.one(self.top)} to {self.one(self.top)}"]
        return f"act {name} {{ " + "  ".join(self.some(parts, 4)) + " }"

    def mr(self):
        def slot(name):
            return f"{name}({self.one(self.top)}=x)" if self.random.random() < 0.15 else f"{name}={self.one(VALUES)}"

        acts = [f"{self.one(['i', 'j'])}({', '.join(map(slot, self.some(self.top * 2, 3)))})" for _ in range(2)]
        return self.one([acts[0], acts[0], " ".join(acts), f"r({', '.join(acts)})"])

    def spec(self):
        lines = ["domain odd", f"phrase p {self.template([p for p in PIECES if p != '{{ p }}'])}"]
        lines += [self.slot(name, self.names[:at]) for at, name in enumerate(self.names)]
        lines += [self.act("i"), self.act("j"), f"relation r {{ join {self.text()} }}"]
        extras = ["prompt { style tst_paraphrase  chat true }", "prompt { placeholders names  query true }"]
        extras += [f"{keyword} {self.text()}" for keyword in ("allow", "ban")]
        words = ["plurals", "stems", "numbers", "spellings", "clitics", "negators", "indefinite", "vowel_numbers"]
        rule = self.one([*TEXTS, '""', '"x = "'])
        extras += [f"words {{ {self.one(words)} {rule} }}"]
        extras += [f"example {self.mr()} -> {self.text()}", f'test "t" {{ given {self.mr()}\n accept {self.text()} }}']
        return "\n".join([*lines, *self.some(extras, 3)]) + "\n"

    def damaged(self, source):
        """`source` with a few tokens dropped, doubled, moved or replaced."""
        tokens = re.findall(r'"[^"\n]*"|\w+|\s+|.', source)
        junk = [
            *'{}()[]"\\#,?=|:\n\r\t\0\ufeff\u2028',
            "->",
            "{{",
            "%}",
            "-1",
            "9" * 400,
            '""',
            "use",
            "extend",
            "example",
        ]
        for _ in range(self.random.randint(1, 3)):
            at = self.random.randrange(len(tokens))
            tokens[at] = self.one(["", tokens[at] * 2, self.one(tokens), self.one(junk), self.one(junk) + tokens[at]])
        return "".join(tokens)


@pytest.fixture
def spec_writer():
    return SpecWriter


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run():
    return lambda *arguments, **options: CliRunner().invoke(nlgc, arguments, catch_exceptions=False, **options)
