"""How templates speak of the thing: its noun, and verbs that agree with a count, as in "3 hotels that are near"."""

from typing import NamedTuple

from .predicates import Predicate
from .roles import Roles
from .statements import printed
from .wording import Wording


class Speech(NamedTuple):
    wording: Wording
    roles: Roles
    nouns: dict[str, str]  # by act, and under "" for all acts
    kinds: set[str]  # the values of the slot that says what sort of thing it is

    @property
    def has_plural_kinds(self) -> bool:
        """Whether a value, such as "museums", is plural already."""
        return any(self.wording.key(value) != value.lower() for value in self.kinds if value.isalpha())

    def noun(self, act: str = "") -> str:
        return self.nouns.get(act) or self.nouns.get("") or self.wording.phrase("thing")

    def thing(self, act: str) -> str:
        """Returns the noun for a template. It speaks the slot that holds that noun, if there is one."""
        is_slot = self.wording.keys(self.kinds) == {self.noun()}
        return printed(f"{self.roles.kind}.value or {self.noun()!r}") if is_slot else self.noun(act)

    def counted(self, act: str) -> str:
        """Returns the template of "3 hotels"."""
        one, several = repr(self.noun(act)), repr(self.wording.language.plural(self.noun(act)))
        if kind := self.roles.kind:
            form = "value" if self.has_plural_kinds else "plural"
            one, several = f"({kind}.value or {one})", f"({kind}.{form} or {several})"
        return printed(f"{self.roles.tally}.value") + " " + printed(f"{several} if many else {one}")

    def finite(self, verb: str) -> str:
        return printed("_".join(self._forms(verb))) if self.roles.tally else self._forms(verb)[0]

    def stated(self, predicate: Predicate, value: str, agrees: bool = True) -> str:
        verb = self.finite(predicate.verb) if agrees else self.wording.third_person(predicate.verb)
        return f"{verb} {predicate.words(value)}"

    def denied(self, predicate: Predicate, value: str) -> str:
        wording, words = self.wording, predicate.words(value)
        if predicate.verb == wording.be:
            return wording.phrase("not_being", be=self.finite(wording.be), words=words)
        return wording.phrase("not_doing", do=self.finite(wording.do), verb=predicate.verb, words=words)

    def phrases(self, verbs: list[str], templates: str) -> dict[str, str]:
        """Returns the phrases that the `templates` need, whose predicates have these verbs."""
        wording, (subject, tally, _) = self.wording, self.roles
        phrases = dict.fromkeys(["only_slots", "more_slots"], wording.phrase("pronoun"))
        for one, several in map(self._forms, [wording.be, wording.have, wording.do, *verbs]):
            if printed(f"{one}_{several}") in templates:
                ones = ["1", *(rule.split()[-1] for rule in wording.words.numbers if rule.startswith("1 "))]
                unnamed = f" and not {subject}" if subject else ""
                phrases["many"] = printed(f"'many' if {tally} and {tally} not in {ones}{unnamed}")
                phrases[f"{one}_{several}"] = printed(f"{several!r} if many else {one!r}")
        return phrases

    def _forms(self, verb: str) -> tuple[str, str]:
        return self.wording.third_person(verb), self.wording.plural_verbs.get(verb, verb)
