"""What a service tells of its work. This class logs it; a subclass can count it too."""

import json
import logging
import traceback

from ...compiler.verdicts import Verdict
from ...dsl.diagnostics import NlgcError, printable
from ...dsl.mr import write_mr
from ..answers import Answer, Turn
from ..generator import Generator, runtime_of

log = logging.getLogger("nlgc")


class Events:
    """Called from several threads. No user's value is logged without `log_values`, nor ever a sensitive one."""

    def __init__(self, log_values: bool = False) -> None:
        self.log_values = log_values

    def answered(self, generator: Generator, turn: Turn, answer: Answer, seconds: float) -> None:
        if not self.log_values:
            return
        fields = {"spec": generator.name, "source": answer.source, "seconds": round(seconds, 4)}
        if not (request := runtime_of(generator).request(turn.mr)).shape.sensitive:
            fields |= {"mr": write_mr(request.mr), "query": turn.query, "text": answer.text}
        log.info("%s", json.dumps(fields))

    def generated(self, spec: str, answer: Answer) -> None:
        """The model has finished a job, whether or not its caller still waited."""

    def verified(self, spec: str, verdict: Verdict) -> None:
        """A caller has had a text verified."""

    def failed(self, spec: str, error: Exception) -> None:
        log.error("%s: %s", spec, self.described(error))

    def reloaded(self, spec: str, error: Exception | None) -> None:
        if error is None:
            log.info("%s: reloaded", spec)
        else:
            detail = str(error) if isinstance(error, NlgcError) else self.described(error)
            log.error("%s: the changed spec can't be used, so the old one stays in service\n%s", spec, detail)

    def described(self, error: Exception) -> str:
        """Returns an error's kind and place and, with `log_values`, its text, which may quote a value."""
        if not isinstance(error, NlgcError):
            place = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            return f"{type(error).__name__}{printable(f': {error}') if self.log_values else ''}\n{place}"
        first = error.diagnostics[0]
        if self.log_values:
            return f"{first.code}: {json.dumps(error.summary())}"
        return f"{first.code}: {first.message}" if first.code.startswith("backend-") else first.code
