"""Inputs far past the limits. Without its limit, each would take minutes, or all the stack or memory."""

import pytest
from nlgc.authoring.lint import check_spec
from nlgc.compiler.domain import Domain
from nlgc.dsl.diagnostics import NlgcError
from nlgc.runtime.specs import compile_file

START = "domain big\npolicy template\nact inform\n"
DOMAIN = Domain(
    compile_file("big.nlg", START + "slot a: text slot n: number slot w { w? } relation r").checked_bundle()
)


def lines(pattern, count):
    """`count` lines, with their number for `@` and the next one for `^`."""
    return "\n".join(pattern.replace("@", str(at)).replace("^", str(at + 1)) for at in range(count)) + "\n"


def printing(template):
    return f'act say {{ slots none  say "{template}" }}'


SPECS = {
    "characters": (lambda: "#" * 5_000_001, "too-large"),
    "blocks": (lambda: "slot a {" + "a {" * 1_000_000, "too-deep"),
    "blocks just past the limit": (lambda: "slot a: enum {" + "a {" * 9 + "}" * 10, "too-deep"),
    "broken declarations": (lambda: "slot a: {\n" * 100_000, "too-many-errors"),
    "unknown names": (lambda: lines("slot s@  act a@ { slots t@ }", 500), "too-many-errors"),
    "copies": (
        lambda: "slot s: text {" + lines('cue "c@"', 2_000) + "}" + lines("slot l@: like s", 2_000),
        "too-large",
    ),
    "required parts": (lambda: lines("slot s@ { s^, t^ }  slot t@ { s^, t^ }", 12), "too-deep"),
    "phrase": (lambda: 'allow "' + "a " * 100_000 + '"', "too-large"),
    "template characters": (lambda: printing("{{ rest }}" * 100_000), "bad-template"),
    "template nesting": (lambda: printing("{{" + "(" * 2_000 + "1" + ")" * 2_000 + "}}"), "bad-template"),
    "template digits": (lambda: printing("{{" + "9" * 4_900 + "}}"), "bad-template"),
    "template arithmetic": (lambda: printing("{{ 9 ** 9 ** 9 }}"), "bad-template"),
    "phrases that double": (
        lambda: lines('phrase p@ "{{ p^ }}{{ p^ }}"', 60) + 'phrase p60 ""' + printing("{{ p0 }}"),
        "too-large",
    ),
    "phrases that multiply": (
        lambda: lines('phrase p@ "' + "{{p^}}" * 500 + '"', 3) + f'phrase p3 "{0:05000}"' + printing("{{ p0 }}"),
        "too-large",
    ),
    "a long chain of phrases": (
        lambda: lines('phrase p@ "{{ p^ }}"', 400) + 'phrase p400 ""' + printing("{{ p0 }}"),
        "bad-template",
    ),
}


@pytest.mark.parametrize("name", SPECS)
def test_spec(name):
    make, code = SPECS[name]
    found = check_spec("big.nlg", START + make(), trials=2).diagnostics
    assert code in {diagnostic.code for diagnostic in found}
    assert len(found) <= 101


def test_chain_of_rule_files(folder):
    for at in range(100):
        (folder / f"r{at}.nlg").write_text(f'use "r{at + 1}"\nuse "r{at + 1}"')
    assert {found.code for found in check_spec("big.nlg", START + 'use "r0"').diagnostics} == {"too-deep"}


def nested(wrap, depth):
    mr = {"a": "x"}
    for _ in range(depth):
        mr = wrap(mr)
    return mr


MRS = {
    "characters": (lambda: "inform(a=" + "x" * 10_000_000 + ")", "too-large"),
    "value": (lambda: {"a": "x" * 10_000_000}, "too-large"),
    "number": (lambda: {"n": 10**100_000}, "bad-value"),
    "exponent": (lambda: '{"n": 1e999999999}', "bad-value"),
    "acts": (lambda: "inform() " * 5_000, "too-large"),
    "items": (lambda: {"a": ["x"] * 1_000_000}, "too-large"),
    "parentheses": (lambda: "r(" * 20_000, "too-deep"),
    "brackets": (lambda: "R_1[" * 10_000, "too-deep"),
    "tree": (lambda: "[__DS_R__ " * 4_000, "too-deep"),
    "json": (lambda: '{"w":' * 8_000 + "1" + "}" * 8_000, "too-deep"),
    "objects": (lambda: nested(lambda inner: {"w": inner}, 100_000), "too-deep"),
    "lists": (lambda: {"act": "inform", "slots": nested(lambda inner: [inner], 100_000)}, "too-deep"),
    "shared objects": (lambda: nested(lambda inner: [inner] * 50, 12), "too-large"),
}


@pytest.mark.parametrize("name", MRS)
def test_mr(name):
    make, code = MRS[name]
    with pytest.raises(NlgcError) as error:
        DOMAIN.read(make())
    assert error.value.diagnostics[0].code == code
    assert len(str(error.value)) < 1_000
