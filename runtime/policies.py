"""What a spec allows for one MR: which sources may answer it, and what must stay out of models and files."""

from collections.abc import Iterator

from ..compiler.bundle import Bundle, CheckSettings, Policy, Slot
from ..dsl.mr import MR, Special, acts_of
from .answers import Source

_STRICTEST_FIRST: tuple[Policy, ...] = ("template", "approved", "checked")


class Policies:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._has_secrets = any(slot.sensitive for slot in bundle.slots.values())
        self._of_act: dict[str, Policy] = {name: act.policy or bundle.policy for name, act in bundle.acts.items()}
        self._only: Policy | None = bundle.policy if {*self._of_act.values()} == {bundle.policy} else None

    def of(self, mr: MR) -> Policy:
        """The strictest policy among the MR's acts."""
        if self.has_secret_in_key(mr):
            return "template"
        if self._only:
            return self._only
        policies = [self._of_act[act.name] for act in acts_of(mr)]
        return next(policy for policy in _STRICTEST_FIRST if policy in policies)

    def allowed(self, mr: MR, sources: tuple[Source, ...]) -> tuple[Source, ...]:
        if (policy := self.of(mr)) == "checked":
            return sources
        return ("phrasebook",) if policy == "approved" and "phrasebook" in sources else ()

    def has_secret_in_key(self, mr: MR) -> bool:
        """A yes or no changes the sentence, so no placeholder can hide it."""
        return any(isinstance(value, bool) and not slot.silent for slot, value in self.secrets(mr))

    def secrets(self, mr: MR) -> list[tuple[Slot, str | bool]]:
        """The values of the MR's `sensitive` slots, the silent ones too."""
        if not self._has_secrets:
            return []
        return [secret for act in acts_of(mr) for secret in self._secrets(act.children, None, False)]

    def _secrets(self, nodes: MR, parent: Slot | None, hidden: bool) -> Iterator[tuple[Slot, str | bool]]:
        for node in nodes:
            slot = self.bundle.child(parent, node.name)
            yield from self._secrets(node.children, slot, hidden or slot.sensitive)
            if (hidden or slot.sensitive) and node.value is not None and not isinstance(node.value, Special):
                yield from ((slot, item) for item in (node.value if isinstance(node.value, tuple) else [node.value]))

    def usable_query(self, mr: MR, query: str | None) -> str | None:
        """A user can word a sensitive value in ways that no search finds, so such a query is left out whole."""
        return None if not query or self.secrets(mr) else query


def too_long(text: str, limits: CheckSettings) -> bool:
    """The one check of a stored answer whose outcome a request's values can change."""
    return bool(
        (limits.max_characters and len(text) > limits.max_characters)
        or (limits.max_words and len(text.split()) > limits.max_words)
    )
