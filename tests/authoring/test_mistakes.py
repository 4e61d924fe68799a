"""Authors' mistakes, seeded into the shipped specs. Each must be reported on its own line."""

import re

import pytest
from nlgc.authoring.lint import check_spec
from nlgc.runtime.specs import shipped_domains

END = r"\Z"
TAKEN = "extend act inform { slots extra? }  "
NUMBER_SLOT = r"^(slot \w+: number \{)$"
ENUM_SLOT = r"^(slot \w+: enum open \{)$"
ACT = r"^(act \w+ \{)$"
EXAMPLE = r'^(example inform\(temp_high=)(\d+)(.*-> ".*)$'

# The kind of mistake: its spec, what it replaces and with what, and its code.
MISTAKES = {
    "misspelt declaration": ("weather", r"^relation\b", "relaton", "syntax"),
    "misspelt act keyword": ("viggo", r"^  define\b", "  defin", "syntax"),
    "missing arrow": ("viggo", r'^(example .*) -> (".*")$', r"\1 \2\n", "syntax"),
    "missing colon": ("weather", r"^(slot \w+): number", r"\1 number", "syntax"),
    "missing brace": ("weather", r"^(generate \{.*)\}", r"\1", "unclosed-block"),
    "extra brace": ("weather", r"^(prompt +\{.*\})", r"\1 }", "syntax"),
    "unclosed text": ("viggo", r'^(  starter +".*)"$', r"\1", "bad-string"),
    "curly quotes": ("viggo", r'^(  request +)"(.*)"$', r"\1“\2”", "bad-string"),
    "misspelt type": ("weather", r"^(slot \w+): text\b", r"\1: txet", "unknown-type"),
    "misspelt flag": ("weather", NUMBER_SLOT, r"\1 delx", "unknown-keyword"),
    "misspelt flag in an enum": ("weather", ENUM_SLOT, r"\1 delx", "keyword-as-value"),
    "misspelt cue in an enum": ("viggo", r"^(slot \w+: enum \{)$", r'\1 cues "scored"', "keyword-as-value"),
    "unit on an enum": ("weather", ENUM_SLOT, r'\1 unit "inch"', "misplaced"),
    "slot declared twice": ("weather", END, "slot temp: text", "duplicate"),
    "act declared twice": ("viggo", END, "act inform", "duplicate"),
    "value declared twice": ("weather", r"^(  fog\b.*)$", r"\1  rain", "duplicate"),
    "cue listed twice": ("weather", r'^(  cue )("\w+")', r"\1\2, \2", "repeated"),
    "example given twice": ("viggo", r"^(example .*\")$", r"\1  \1", "repeated"),
    "unknown rule file": ("weather", r'^use "std/', 'use "sdt/', "missing-file"),
    "spec uses itself": ("weather", END, 'use "weather"', "use-cycle"),
    "unknown example file": ("viggo", END, 'examples from "more.csv"', "missing-file"),
    "negation of no slot": ("weather", r"^(slot \w+: not \w+)", r"\1x", "unknown-slot"),
    "act takes no such slot": ("weather", r"^(  slots \w+)\?, ", r"\1x?, ", "unknown-slot"),
    "condition on no slot": ("weather", r'(" when \w+)$', r"\1x", "unknown-slot"),
    "condition on no value": ("viggo", ACT, r'\1 say "Fine." when rating = superbb', "unknown-value"),
    "misspelt variable": ("weather", r'^(  say "[^"\n]*\{\{ )value\b', r"\1valeu", "unknown-variable"),
    "misspelt attribute": ("weather", r"(\{\{ \w+)\.value \}\}", r"\1.vlaue }}", "unknown-variable"),
    "unclosed variable": ("viggo", r'^(  say "[^"\n]*?\{\{ value \})\}', r"\1", "bad-template"),
    "loop in a template": ("viggo", END, 'phrase all "{% for x in name %}{{ x }}{% endfor %}"', "bad-template"),
    "general template": (
        "weather",
        NUMBER_SLOT,
        r'\1 say "{{ value }}"  say "one" when value = 1',
        "unreachable",
    ),
    "template drops its value": ("weather", r'^  say "a high of .*$', '  say "a high"', "unsound-template"),
    "template names the wrong slot": ("weather", r'^  say "a high of ', '  say "a low of ', "unsound-template"),
    "template loses a negation": (
        "viggo",
        END,
        'extend act inform { say "{{ has_multiplayer.label }}." }',
        "unsound-template",
    ),
    "value's template is wrong": ("weather", r"^(  fog +=.*)$", r'\1 { say "snow" }', "unsound-template"),
    "value borrows a phrase": ("weather", r"^(  snow +=.*)$", r'\1 | "rain"', "same-values"),
    "slot copied with its cues": ("weather", END, TAKEN + "slot extra: like temp_high", "same-slots"),
    "text hides the value": (
        "weather",
        END,
        TAKEN + 'slot extra: number { text template "pollen" }',
        "same-textualization",
    ),
    "two acts read alike": ("viggo", END, 'act announce { text "inform" }', "same-textualization"),
    "example with a wrong number": ("weather", EXAMPLE, r"\g<1>1\2\3", "example-fails"),
    "example omits a slot": ("weather", EXAMPLE, r"\1\2, condition=hail\3", "example-fails"),
    "example flips a negation": ("weather", r"^(example inform\(condition)_not(=.*->)", r"\1\2", "example-fails"),
    "example with an unknown slot": ("weather", r"^(example inform\(temp_)high", r"\1hgih", "unknown-slot"),
    "example with an unknown act": ("viggo", r"^example suggest", "example sugest", "unknown-act"),
    "example with an unknown value": ("viggo", r"^(example .*rating=)good", r"\1god", "unknown-value"),
    "example with words for a number": ("weather", EXAMPLE, r"\1warm\3", "bad-value"),
    "example with an open bracket": ("viggo", r"^(example .*)\) ->", r"\1 ->", "bad-mr"),
    "example rewords a delex value": (
        "weather",
        END,
        TAKEN
        + 'slot extra: enum { delex  east = "east" | "Atlantic" }  example inform(extra=east) -> "Expect Atlantic."',
        "not-delexicalizable",
    ),
    "act without examples": ("viggo", END, "act goodbye { slots none }", "few-examples"),
    "slot without examples": ("weather", END, TAKEN + "slot extra: number", "slot-not-shown"),
    "part that nothing holds": ("weather", END, "slot location.street: text", "unused"),
    "unused phrase": ("weather", END, 'phrase greeting "Hello"', "unused"),
    "misspelt setting": ("weather", r"^(generate \{)", r"\1 temprature 1", "unknown-setting"),
    "setting out of range": ("weather", r"^(generate \{)", r"\1 top_p 7", "bad-setting"),
    "unknown style": ("weather", r"^(prompt +\{.*style )", r"\1x", "unknown-style"),
    "unknown scorer": ("weather", r"^(rank .*)$", r"\1 > brevity", "unknown-scorer"),
    "test accepts a wrong text": ("weather", r"^  reject\b", "  accept", "test-failed"),
    "test expects another answer": ("weather", r'^  expect "', '  expect "Well, ', "test-failed"),
    "deferral to another type": ("weather", END, "extend act inform { defers temp to condition }", "misplaced"),
    "test without an MR": ("viggo", END, 'test "t" { accept "Hello." }', "misplaced"),
}


def seeded(source, kind):
    """The source with the mistake, and the line that holds it."""
    _, pattern, replacement, _ = MISTAKES[kind]
    found = re.search(pattern, source, re.MULTILINE)
    assert found, f"no shipped line fits {pattern}"
    changed = source[: found.start()] + found.expand(replacement) + "\n" * (pattern == END) + source[found.end() :]
    return changed, source.count("\n", 0, found.start()) + 1


def findings(folder, domain, source):
    path = folder / f"{domain}.nlg"
    path.write_text(source)
    return {(found.code, found.span.line) for found in check_spec(path, trials=0, quick=True).diagnostics}


@pytest.mark.parametrize("kind", MISTAKES)
def test_mistake_is_reported_on_its_line(folder, kind):
    domain, *_, code = MISTAKES[kind]
    source, line = seeded(shipped_domains()[domain].read_text(), kind)
    assert (code, line) in findings(folder, domain, source)


@pytest.mark.parametrize(
    "kinds",
    [
        ["misspelt flag", "misspelt variable", "unknown scorer", "example with a wrong number", "slot declared twice"],
        ["missing brace", "extra brace", "misspelt flag in an enum", "test accepts a wrong text", "cue listed twice"],
        [
            "template drops its value",
            "value borrows a phrase",
            "unused phrase",
            "slot without examples",
            "misspelt setting",
        ],
    ],
)
def test_several_in_one_run(folder, kinds):
    source, expected = shipped_domains()["weather"].read_text(), set()
    for kind in kinds:
        source, line = seeded(source, kind)
        expected.add((MISTAKES[kind][-1], line))
    assert expected <= findings(folder, "weather", source)
