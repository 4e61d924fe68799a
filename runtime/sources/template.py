"""The last resort: the template's answer or, where a reviewer has rejected that, its replacement."""

from ...dsl.diagnostics import fault
from ..answers import Answer, SourceName
from ..gate import Gate
from ..requests import Request
from .phrasebook import PhrasebookSource
from .protocol import SerialSource


class TemplateSource(SerialSource):
    name: SourceName = "template"

    def __init__(self, gate: Gate, phrasebook: PhrasebookSource) -> None:
        self.gate, self.phrasebook, self.domain = gate, phrasebook, gate.domain

    def peek(self, request: Request) -> Answer:
        return self.answer_one(request)

    def answer_one(self, request: Request) -> Answer:
        """No limit of length holds it back."""
        text, shape = self.domain.template(request.mr), request.shape
        if not self.gate.is_rejected(request, text):
            return Answer(text, "template", "template")
        for entry in [entry for tier in self.phrasebook.tiers(shape) for entry in tier if entry.fits(shape)]:
            text, approved = self.domain.shapes.relexicalize(shape, entry.pattern), entry.status == "approved"
            if not self.gate.is_rejected(request, text, approved):
                return Answer(text, "phrasebook", "approved" if approved else "checked", overrides=entry.overrides)
        hint = "approve one in `nlgc review`; `nlgc check` tells if one was set aside"
        raise fault("rejected-template", "this MR's template is rejected, and nothing replaces it", hint=hint)
