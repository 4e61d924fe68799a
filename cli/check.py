import json
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import click

from ..dsl.diagnostics import Diagnostic, NlgcError
from . import options
from .output import emit, note, say


@click.command("check")
@click.argument("specs", nargs=-1, required=True, type=options.PATH)
@click.option("--strict", is_flag=True, help="Make warnings errors.")
@click.option("--trials", type=click.IntRange(0), default=200, help="How many random MRs to try.")
@options.seed
@click.option("--learned", is_flag=True, help="Hold every test line to the judge too. Takes seconds.")
@options.input_file
@options.output_format("github", "sarif", help="jsonl: one object a problem.")
def command(specs: tuple[Path, ...], strict: bool, input_file: Path | None, output_format: str, **effort: int) -> None:
    """Find what would go wrong with specs in production. Needs no model.

    With --input, also report the MRs that a spec can't take, and the share that its phrasebook answers.
    """
    from ..authoring.lint.rulefiles import users_of

    checked = list(dict.fromkeys(spec for path in specs for spec in users_of(path) or [path]))
    if str(input_file) == "-" and len(checked) > 1:
        raise click.UsageError("standard input can be read only once, so give one spec")
    found = [diagnostic for spec in checked for diagnostic in _check(spec, input_file, effort)]
    # Specs that share a rule file share its faults.
    found = list(dict.fromkeys(replace(diagnostic, severity="error") if strict else diagnostic for diagnostic in found))
    _show(found, output_format)
    counts = Counter(diagnostic.severity for diagnostic in found)
    if output_format == "text":
        tally = [_counted(counts[severity], severity) for severity in ("error", "warning") if counts[severity]]
        note(f"checked {_counted(len(checked), 'spec')}: {', '.join(tally) or 'no problems'}")
    sys.exit(int(counts["error"] > 0))


def _check(spec: Path, input_file: Path | None, effort: dict[str, int]) -> list[Diagnostic]:
    from ..authoring.lint import check_spec

    diagnostics, compilation = check_spec(spec, None, **effort)
    if input_file is None or compilation is None or compilation.diagnostics:
        return diagnostics
    from ..authoring.lint.traffic import try_traffic

    try:
        traffic = try_traffic(compilation.bundle, spec, input_file)
    except NlgcError as error:
        return [*diagnostics, *error.diagnostics]
    note(f"{spec} {traffic.summary()}")
    return diagnostics + traffic.diagnostics


def _show(diagnostics: list[Diagnostic], output_format: str) -> None:
    if output_format in ("text", "jsonl"):
        for diagnostic in diagnostics:
            emit(diagnostic.as_dict()) if output_format == "jsonl" else say(diagnostic.render() + "\n")
        return
    from ..authoring.lint.formats import github_annotation, sarif_log

    if output_format == "sarif":
        say(json.dumps(sarif_log(diagnostics), indent=1))
    else:
        for diagnostic in diagnostics:
            say(github_annotation(diagnostic))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
