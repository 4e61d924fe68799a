"""Turns a review's data into styled text. Users' text only ever passes through `plain`, so it is never markup."""

from collections.abc import Container

from textual.content import Content

from ..compiler.verdicts import Problem, Verdict
from ..dsl.diagnostics import printable
from ..dsl.mr import MR, Node, Special

GOOD, BAD, WARN, QUIET, ACCENT = "$text-success", "$text-error", "$text-warning", "$foreground 65%", "$text-primary"
MENTION = f"bold underline {ACCENT}"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_REORDERING = {code: f"\\u{code:04x}" for code in [*range(0x2028, 0x202F), *range(0x2066, 0x206A)]}


def plain(text: str, style: str = "") -> Content:
    return Content.styled(printable(text).translate(_REORDERING).replace("\t", " "), style)


def line(text: str, style: str = "") -> Content:
    return plain(text.replace("\n", "\\n"), style)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def bar(share: float, width: int, style: str = ACCENT) -> Content:
    filled = round(max(0, min(1, share)) * width)
    return Content.assemble(("■" * filled, style), ("·" * (width - filled), "$foreground 40%"))


def _shown_problems(verdict: Verdict) -> list[Problem]:
    """Returns the problems in the order of the text. Omissions are left out if the text was cut off."""
    cuts = [problem for problem in verdict.problems if problem.kind == "truncation"]
    problems = [problem for problem in verdict.problems if not cuts or problem.kind not in ("omission", "truncation")]
    problems += cuts[-1:]
    return sorted(problems, key=lambda problem: (problem.span[1], problem.kind == "truncation"))


def marked(text: str, verdict: Verdict) -> Content:
    """Returns the text with its mentions underlined, and each problem «between marks», with the number of its note."""
    problems = [problem.span for problem in _shown_problems(verdict)]
    local = [span for span in problems if span != (0, len(text))]
    mentions = [mention.span for mention in verdict.mentions]
    edges = sorted({0, len(text), *(edge for span in [*local, *mentions] for edge in span if 0 <= edge <= len(text))})
    parts = []
    for at, following in zip(edges, [*edges[1:], len(text)], strict=True):
        ending = [(number, span) for number, span in enumerate(problems, 1) if span[1] == at]
        closes = "»" * any(span in local and span[0] < at for _, span in ending)
        notes = " ".join(str(number).translate(_SUPERSCRIPTS) for number, _ in ending)
        opens = "«" * any(start == at < end for start, end in local)
        wrong, said = (any(start <= at < end for start, end in spans) for spans in (local, mentions))
        style = f"bold {BAD}" if wrong else MENTION if said else ""
        parts += [plain(closes + notes + opens, BAD), line(text[at:following], style)]
    return Content("").join(parts)


def problem_notes(verdict: Verdict, most: int) -> list[Content]:
    problems = _shown_problems(verdict)
    notes = [
        line(f"{str(number).translate(_SUPERSCRIPTS)} {problem.kind}: ", BAD) + line(problem.message, QUIET)
        for number, problem in enumerate(problems[:most], 1)
    ]
    return notes + [plain(f"and {len(problems) - most} more", QUIET)] * (len(problems) > most)


def _value(node: Node) -> str:
    value = node.value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return f"[{', '.join(value)}]"
    return f"({value})" if isinstance(value, Special) else value or ""


def tree(nodes: MR, indent: str | None = None) -> list[Content]:
    lines = []
    for position, node in enumerate(nodes, 1):
        branch, below = ("", "") if indent is None else ("└ ", "  ") if position == len(nodes) else ("├ ", "│ ")
        while node.kind == "slot" and len(node.children) == 1:
            node = node.children[0]._replace(name=f"{node.name}.{node.children[0].name}")
        style = {"relation": f"italic {WARN}", "act": "bold"}.get(node.kind, "")
        label = [plain((indent or "") + branch, QUIET), line(node.name, style), line(f" {_value(node)}", ACCENT)]
        lines += [Content("").join(label), *tree(node.children, (indent or "") + below)]
    return lines


def gist(nodes: MR, negated: Container[str]) -> Content:
    """Returns the MR on one line: its acts, and values in place of the slots that have them."""

    def words(node: Node) -> list[Content]:
        below = [word for child in node.children for word in words(child)]
        if node.kind == "act":
            return [Content(" ").join([line(node.name, "bold"), plain(", ", QUIET).join(below)]).rstrip()]
        if node.kind == "slot" and len(node.children) == 1:
            return words(node.children[0]._replace(name=node.name))
        if node.kind == "relation" or node.children:
            return below
        value = _value(node)
        speaks = isinstance(node.value, str) and value[:1].isalpha() and node.name not in negated
        return [line(value) if speaks else line(f"{node.name} ", QUIET) + line(value)]

    return plain(" + ", QUIET).join(word for node in nodes for word in words(node))
