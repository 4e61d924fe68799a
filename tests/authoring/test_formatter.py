import re
from pathlib import Path
from random import Random

import pytest
from nlgc.dsl.formatter import format_spec
from nlgc.dsl.parser import parse
from nlgc.runtime.specs import shipped_folder

UNTIDY = """

domain  shop\t
   language en # English


slot   price :number{delex cue "costs" ,"price"}
slot colour: enum {

      # In order.
      red   ="red"|"crimson"
        green = "green"
    cue "in",
        "coloured"
# The end.

      }
act inform { slots price ? ,colour?
say "{{ price }}  #1."   when not colour }
example inform(price=5,  colour=red)
    ->"It is red,  at 5."
rank act>slots*fluency"""

TIDY = """\
domain shop
language en  # English

slot price: number { delex  cue "costs", "price" }
slot colour: enum {
  # In order.
  red   = "red" | "crimson"
  green = "green"
  cue "in",
      "coloured"
  # The end.
}
act inform { slots price?, colour?
  say "{{ price }}  #1." when not colour }
example inform(price=5,  colour=red)
    -> "It is red,  at 5."
rank act > slots * fluency
"""


def meaning(statements):
    return [(s.rule, [(atom.kind, atom.text) for atom in s.atoms], meaning(s.body)) for s in statements]


def assert_faithful(source):
    formatted = format_spec(source)
    assert meaning(parse(formatted)[0]) == meaning(parse(source)[0])
    assert "".join(formatted.split()) == "".join(source.split())
    assert format_spec(formatted) == formatted


def test_layout():
    assert format_spec(UNTIDY) == TIDY
    assert format_spec(TIDY.replace("\n", "\r\n")) == TIDY


@pytest.mark.parametrize("path", sorted(shipped_folder().rglob("*.nlg")), ids=lambda path: path.stem)
def test_shipped_specs_keep_their_lines(path):
    source = path.read_text()
    assert_faithful(source)
    lines = set(source.splitlines())
    assert len(lines - set(format_spec(source).splitlines())) <= len(lines) // 10


def test_any_spacing_and_comments(spec_writer):
    spaces = [" ", " ", " ", "  ", "     ", "\t", "\n", "\n   ", "\n \n\n", ' # a "note\n', "\n# {\n ", "\n  #\n\n"]
    parsed = 0
    for seed in range(120):
        random = Random(seed)
        source = re.sub(
            r'("[^"\n]*"|\([^\n]*\))|\s+', lambda m, r=random: m[1] or r.choice(spaces), spec_writer(seed).spec()
        )
        if not parse(source)[1]:
            assert_faithful(source)
            parsed += 1
    assert parsed > 40


@pytest.mark.parametrize("source", ["", "\n\n", "# Only a comment", 'example a()\n# Why.\n  -> "A."'])
def test_edges(source):
    assert_faithful(source)


def test_command(folder, run):
    spec, broken = Path("shop.nlg"), Path("broken.nlg")
    spec.write_text(UNTIDY)
    broken.write_bytes(b"slot   price {\r\n")
    checked = run("fmt", "--check", "shop.nlg")
    assert (checked.exit_code, spec.read_text()) == (1, UNTIDY)
    assert "\n+domain shop\n" in checked.stdout
    result = run("fmt", "broken.nlg", "shop.nlg")
    assert (result.exit_code, broken.read_bytes(), spec.read_text()) == (1, b"slot   price {\r\n", TIDY)
    assert "error[unclosed-block]" in result.stderr
    assert run("fmt", "--check", "shop.nlg").exit_code == 0
    assert run("fmt", "-", input=UNTIDY).stdout == TIDY
