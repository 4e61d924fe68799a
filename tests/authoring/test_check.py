import json
import shlex
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
import yaml
from nlgc.authoring.lint import check_spec
from nlgc.authoring.lint.formats import sarif_log
from nlgc.dsl.diagnostics import Diagnostic, Span
from nlgc.runtime import load

ROOT = Path(__file__).parents[2]
SOUND = "domain shop\npolicy template\nslot price: number { delex }\nact inform { slots price }\n"
UNUSED = SOUND + "slot stock: number\n"


def codes(source, **options):
    return [diagnostic.code for diagnostic in check_spec("shop.nlg", source, **options).diagnostics]


def test_warnings_fail_only_when_strict(folder, run):
    Path("shop.nlg").write_text(UNUSED)
    assert run("check", "shop.nlg").exit_code == 0
    strict = run("check", "--strict", "shop.nlg")
    assert (strict.exit_code, strict.stdout[:13], strict.stderr) == (1, "error[unused]", "checked 1 spec: 1 error\n")


def test_a_missing_spec_does_not_stop_the_others(folder, run):
    Path("shop.nlg").write_text(UNUSED)
    result = run("check", "gone.nlg", "shop.nlg", "--format", "jsonl")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [[row[key] for key in ("code", "severity", "file", "line", "column")] for row in rows] == [
        ["missing-file", "error", "gone.nlg", 0, 0],
        ["unused", "warning", "shop.nlg", 5, 6],
    ]
    assert result.exit_code == 1


def test_github_annotations_stay_on_one_line(folder, run):
    Path("a,b.nlg").write_text(SOUND + 'test "5%\\n::error::x" { given inform(price=5) reject "The price is 5." }')
    assert run("check", str(folder / "a,b.nlg"), "--format", "github").stdout == (
        "::error file=a%2Cb.nlg,line=5,col=54,endColumn=70,title=test-failed"
        '::test "5%25%0A::error::x": the checks accept this text\n'
    )


def test_sarif(folder, run):
    Path("my shop.nlg").write_text(UNUSED)
    log = json.loads(run("check", "my shop.nlg", "--format", "sarif").stdout)
    (result,), driver = log["runs"][0]["results"], log["runs"][0]["tool"]["driver"]
    assert (log["version"], driver["name"], driver["rules"][0]["id"]) == ("2.1.0", "nlgc", "unused")
    assert (result["ruleId"], result["level"]) == ("unused", "warning")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20shop.nlg"},
        "region": {"startLine": 5, "startColumn": 6, "endColumn": 11},
    }


def test_sarif_doubles_the_braces_of_a_message():
    log = sarif_log([Diagnostic("syntax", "expected `}` after {0}", Span("shop.nlg", 1))])
    assert log["runs"][0]["results"][0]["message"]["text"] == "expected `}}` after {{0}}"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("slot stock: number  # nlgc: ignore unused", []),
        ("# nlgc: ignore repeated, unused (kept for the next release)\nslot stock: number", []),
        ("slot stock: number\n\n# nlgc: ignore-file unused", []),
        ("slot stock: number  # nlgc: ignore repeated", ["unused"]),
        ("slot stock: number  # nlgc: ignore unused\nslot size: number", ["unused"]),
        ('slot stock: number { cue "# nlgc: ignore unused" }', ["unused"]),
        ("slot stock: number  # nlgc: ignore", ["unused", "bad-ignore"]),
        ("slot price: number  # nlgc: ignore duplicate", ["duplicate", "bad-ignore"]),
    ],
)
def test_silencing(lines, expected):
    assert codes(SOUND + lines) == expected


def test_a_rule_file_is_checked_through_its_users(folder, run):
    Path("rules").mkdir()
    Path("rules/common.nlg").write_text("slot size: numbr\nslot spare: text\n")
    for name in ("one", "two"):
        Path(f"{name}.nlg").write_text(SOUND + 'use "rules/common"\n')
    result = run("check", "rules/common.nlg")
    assert result.stderr == "checked 2 specs: 1 error\n"
    assert "rules/common.nlg:1:12" in result.stdout


def test_traffic(folder, run):
    Path("shop.nlg").write_text(SOUND.replace("policy template", "# nlgc: ignore-file few-examples"))
    load("shop.nlg").phrasebook.approve("inform(price=5)", "The price is 5.")
    Path("log.txt").write_text("inform(price=7)\ninform(cost=1)\ninform(price=?)\ninform(cost=2)\ninform()\n")
    result = run("check", "shop.nlg", "--input", "log.txt", "--format", "jsonl")
    assert result.stderr == "shop.nlg takes 2 of 5 MRs; its phrasebook answers 1 of those (50%)\n"
    assert [(row["file"], row["line"], row["message"]) for row in map(json.loads, result.stdout.splitlines())] == [
        ("log.txt", 2, "act `inform` has no slot `cost` (in 2 rows, of which this is the first)"),
        ("log.txt", 5, "act `inform` needs slot `price`"),
    ]
    assert result.exit_code == 1


def test_trials_find_a_combination_and_shrink_it():
    slots = "".join(f"slot {name}: number\n" for name in ("price", "stock", "weight", "width", "depth"))
    source = f'domain shop\npolicy template\n{slots}act inform {{ say "{{{{ stock.label }}}}." when price, stock }}'
    assert codes(source, trials=0) == []
    (found,) = check_spec("shop.nlg", source).diagnostics
    shown = found.message.split("`")[1]
    assert (found.code, found.span.line) == ("unsound-template", 8)
    assert [part.partition("=")[0] for part in shown.removeprefix("inform(").split(", ")] == ["price", "stock"]
    assert check_spec("shop.nlg", source).diagnostics == [found]


@pytest.mark.parametrize(
    "lines",
    [
        "slot size: enum { small  next  test  unite  close  sent  day  none  all  yesterday }",
        'slot size: enum { big = "big" | "bigger"  bigger = "bigger" | "big" }',
        'slot size: bool { say "large"  say "not large" when value = no  yes "large" }',
        'slot size: number { say "size {{ value }}"  say "any size" when value = dontcare }',
    ],
)
def test_sound_specs_raise_nothing(lines):
    assert codes(f"domain shop\npolicy template\n{lines}\nact inform") == []


def test_a_fresh_bundle_is_not_stale(folder, run):
    Path("shop.nlg").write_text(SOUND)
    run("compile", "shop.nlg")
    Path("shop.nlg").write_text("# A comment changes nothing.\n" + SOUND)
    assert run("check", "--strict", "shop.nlg").exit_code == 0


def test_a_bundle_is_checked_too(folder, run):
    Path("shop.nlg").write_text(UNUSED + 'test "t" { given inform(price=5) expect "Five." }')
    run("compile", "shop.nlg")
    assert [(d.code, d.span.file) for d in check_spec("shop.bundle").diagnostics] == [("test-failed", "shop.bundle")]
    assert "error[bad-bundle]" in run("check", ".").stdout


def test_learned_checks_judge_what_the_rules_let_pass(folder):
    """The rules allow both verbs everywhere. Only the act classifier sees that one of them warns."""
    source = 'domain a\nslot item: text { delex }\nallow "try", "buy", "avoid", "skip"\n'
    for act, verbs in {"suggest": ["try", "buy"], "warn": ["avoid", "skip"]}.items():
        source += f'act {act} {{ slots item  say "{verbs[0]} {{{{ item.value }}}}." }}\n'
        for start, verb, item in product(["", "you should "], verbs, ["Ax", "Bo", "Cy"]):
            source += f'example {act}(item={item}) -> "{(start + verb).capitalize()} {item}."\n'
    accepting = source + 'test "t" { given suggest(item=Di) accept "Avoid Di." }'
    assert (codes(accepting), codes(accepting, learned=True)) == ([], ["test-failed"])
    assert codes(accepting.replace("accept", "reject")) == []


def test_nothing_heavy_is_imported(folder):
    Path("shop.nlg").write_text(SOUND + 'test "t" { given inform(price=5) accept "Its price is 5." }')
    program = "import sys; from nlgc.authoring.lint import check_spec; check_spec('shop.nlg'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "nlgc.authoring.lint.cases" in modules
    assert not {"torch", "transformers", "sklearn", "numpy", "pygls"} & set(modules)


def test_the_hooks_and_the_workflow_run(folder, run):
    Path("shop.nlg").write_text(SOUND)
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    steps = yaml.safe_load((ROOT / "docs/examples/check-specs.yml").read_text())["jobs"]["check"]["steps"]
    commands = [f"{hook['entry']} shop.nlg" for hook in hooks]
    commands += [step["run"].replace("specs/*.nlg", "shop.nlg") for step in steps if step.get("run", "")[:5] == "nlgc "]
    assert [run(*shlex.split(command)[1:]).exit_code for command in commands] == [0, 0, 0, 0]


def test_shell_completion(folder):
    """Bash runs the function that the documented line installs."""
    script = """
        eval "$(_NLGC_COMPLETE=bash_source nlgc)"
        ask() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=(); _nlgc_completion nlgc; echo "${COMPREPLY[@]}"; }
        ask nlgc ch; ask nlgc check --str; ask nlgc check --format sa
    """
    environment = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    assert subprocess.check_output(["bash", "-c", script], env=environment, text=True) == "check\n--strict\nsarif\n"
