import sys
from collections import Counter
from pathlib import Path

import click

from ..dsl.diagnostics import NlgcError, fault
from . import options
from .output import emit, note, report_row, say, with_progress


@click.command("verify")
@options.spec
@click.argument("mr", required=False)
@click.argument("text", required=False)
@options.input_file
@options.output_format()
def command(spec: Path, mr: str | None, text: str | None, input_file: Path | None, output_format: str) -> None:
    """Judge given texts with all the checks that generate applies."""
    if (text is None) == (input_file is None) or (mr is None) != (text is None):
        raise click.UsageError("give either an MR and a text, or --input FILE")
    from ..runtime.assembly import Runtime
    from ..runtime.datafiles import Row, read_rows
    from ..runtime.specs import load_bundle

    runtime = Runtime(load_bundle(spec), spec, cache=False)
    for check, reason in runtime.judge.skipped.items():
        note(f"skipped the {check}: {reason}")
    rows = read_rows(input_file, runtime.bundle) if input_file else [Row(1, mr, text=text)]
    passed = Counter[bool]()
    for row in with_progress(rows, "texts"):
        try:
            if (given := row.given_mr()) == "" or row.text is None:
                raise fault("bad-row", "a row needs an MR and a text")
            verdict = runtime.verify(given, row.text)
        except NlgcError as error:
            report_row(error, input_file, row.line, output_format)
            passed[False] += 1
            continue
        passed[verdict.ok] += 1
        if output_format == "jsonl":
            emit({"ok": verdict.ok, "problems": [problem._asdict() for problem in verdict.problems], "line": row.line})
        else:
            say(f"{row.line}: {'pass' if verdict.ok else 'FAIL'}  {row.text}")
            for problem in verdict.problems:
                say(f"    {problem.kind}: {problem.message}")
    if input_file and output_format == "text":
        note(f"{passed[True]} passed, {passed[False]} failed")
    sys.exit(int(passed[False] > 0))
