"""Makes the slots' verbs agree with a count: "1 hotel that is near", "3 hotels that are near"."""

from .study import Study

MANY = "many"


def make_verbs_agree(study: Study) -> None:
    if not study.count:
        return
    ones = ["1", *filter(None, [study.wording.numbers.get("1")])]
    unnamed = f" and not {study.subject}" if study.subject else ""
    study.phrases[MANY] = f"{{{{ {MANY!r} if {study.count} and {study.count} not in {ones!r}{unnamed} }}}}"
    for name in [name for name in study.slots if name in study.top_level - {study.count, study.subject, study.kind}]:
        for say in study.slots[name].says:
            say.template = agreeing(study, say.template)


def agreeing(study: Study, predicate: str) -> str:
    """The predicate with a phrase, such as `is_are`, in place of its verb."""
    verb, _, rest = predicate.partition(" ")
    plural = study.wording.plural_verb(verb)
    if plural == verb or not (name := f"{verb}_{plural}").isidentifier():
        return predicate
    study.phrases[name] = f"{{{{ {plural!r} if {MANY} else {verb!r} }}}}"
    return f"{{{{ {name} }}}} {rest}"
