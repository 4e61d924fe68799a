"""The `nlgc` command. Each subcommand is a module of this package, imported only when it is run."""

import gc
import os
import sys

from ..dsl.diagnostics import NlgcError


def main() -> None:
    from .commands import nlgc

    gc.set_threshold(100_000)  # most of what imports and compiling build lives to the end
    # By default torch's threads spin so long for each other that one busy core slows a model severalfold.
    os.environ.setdefault("GOMP_SPINCOUNT", "20000")
    sys.stdout.reconfigure(encoding="utf-8")  # pyright: ignore[reportAttributeAccessIssue]
    try:
        nlgc(prog_name="nlgc")
    except NlgcError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
