"""The `nlgc` command. Each subcommand is a module of this package, imported only when it is run."""

import os
import sys

from ..dsl.diagnostics import NlgcError


def main() -> None:
    from .commands import nlgc

    try:
        nlgc(prog_name="nlgc")
    except NlgcError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
