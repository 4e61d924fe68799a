"""Adds and drops the entries that no reviewer decided on, and says which entries need a look."""

from collections.abc import Iterable, Iterator

from ...dsl.diagnostics import Diagnostic, NlgcError, Span
from .contents import Contents
from .entries import Change, Entry
from .file import PhrasebookFile
from .staleness import CHANGES_VERBATIM, Staleness, shape_of

_HINTS = {
    "checked": "`nlgc precompute` replaces it",
    "approved": "approve it again in `nlgc review`, or delete the line",
    "rejected": "it is still barred for MRs with these acts and slots",
}


def add_checked(file: PhrasebookFile, staleness: Staleness, entries: Iterable[Entry]) -> Change:
    """Stores texts that have just passed the gate, except where a reviewer has decided on them."""
    sealed = [entry.sealed(staleness.fingerprints) for entry in filter(None, map(staleness.judged, entries))]

    def undecided(contents: Contents) -> Change:
        stored = [old for key in {entry.key for entry in sealed} for old in contents.of_shape(key)]
        decided = {(*old[:2], old.when) for old in stored if old.status != "checked" and not old.values}
        new = {(*entry[:2], entry.when): entry for entry in sealed}
        replaced = [old for old in stored if old.status == "checked" and (*old[:2], old.when) in new]
        return Change(tuple(entry for name, entry in new.items() if name not in decided), tuple(replaced))

    return file.rewrite(undecided) if sealed else Change()


def renew(file: PhrasebookFile, staleness: Staleness, everything: bool = False) -> int:
    """Seals the entries that hold under a changed spec, drops the stale `checked` ones, and returns their number.

    The judge reads those that it has not read as they stand. With `everything`, sealed entries are checked too.
    """
    fates: dict[Entry, Entry | None] = {}
    for _, entry in file.refresh().numbered():
        is_unread = entry.status == "checked" and not entry.judged and staleness.judge.reads
        if everything or is_unread or not staleness.is_sealed(entry):
            current = staleness.refiled(entry)
            may_read = entry.status == "checked" and staleness.judge.reads
            if may_read and (everything or is_unread or staleness.recheck(current, current.when)):
                current = staleness.judged(current)
            if current and not staleness.recheck(current, current.when):
                fates[entry] = current.sealed(staleness.fingerprints)
            elif entry.status == "checked" or staleness.is_sealed(entry):
                fates[entry] = None if entry.status == "checked" else entry._replace(seal="")

    def still_there(contents: Contents) -> Change:
        old = [entry for _, entry in contents.numbered() if fates.get(entry, entry) != entry]
        return Change(tuple(filter(None, map(fates.get, old))), tuple(old))

    change = file.rewrite(still_there) if fates else Change()
    return len(change.removed) - len(change.added)


def diagnostics(file: PhrasebookFile, staleness: Staleness) -> Iterator[Diagnostic]:
    try:
        numbered = Contents(file.path).numbered()
        rejected = {(*entry[:2], entry.values, entry.when) for _, entry in numbered if entry.status == "rejected"}
        for line, entry in numbered:
            span, text = Span(str(file.path), line), f"the {entry.status} text `{entry.pattern:.200}`"
            if reason := staleness.why_stale(entry):
                is_grave = reason == CHANGES_VERBATIM and entry.status == "approved"
                code, severity = ("changed-verbatim", "error") if is_grave else ("stale-entry", "warning")
                yield Diagnostic(code, f"{text} is set aside: {reason}", span, _HINTS[entry.status], severity)
            elif entry.status == "approved" and (*entry[:2], entry.values, entry.when) in rejected:
                hint = "approve or reject it again in `nlgc review`"
                yield Diagnostic("review-again", f"{text} is also rejected, which outweighs", span, hint, "warning")
            elif reason := why_doubtful(staleness, entry):
                hint = "approve it again in `nlgc review`, which shows it with other values, or withdraw it"
                yield Diagnostic("review-again", f"{text} {reason}", span, hint, "warning")
    except NlgcError as error:
        yield from error.diagnostics


def why_doubtful(staleness: Staleness, entry: Entry) -> str:
    """Returns why an approval that is in use reaches further than its reviewer has seen, or nothing."""
    if entry.status != "approved" or (entry.at and entry.when is not None):
        return ""
    if isinstance(shape := shape_of(staleness.domain, entry, entry.when), str):
        return ""
    if entry.overrides and not entry.at and shape.bindings.keys() - dict(entry.values).keys():
        return f"overrides a check ({', '.join(entry.overrides)}), and serves values that it was not approved for"
    if entry.when is None and shape.outcomes is not None and not entry.values:
        return "may serve values that the spec's conditions word differently"
    reason = not entry.at and staleness.recheck(entry, entry.when)
    return f"fails a check that it was not approved against: {reason}" if reason else ""
