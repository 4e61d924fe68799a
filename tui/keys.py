"""Every command of the main screen, once: for its key, the footer, the help and the command palette."""

from typing import NamedTuple


class Command(NamedTuple):
    key: str
    action: str
    title: str
    help: str
    footer: str = ""  # its short name, if it stands in the footer
    wide_only: bool = False  # whether a narrow footer leaves it out


GROUPS = {
    "Decide": [
        Command("a", "approve", "Approve", "this wording answers every MR of its shape", "approve"),
        Command("r", "reject", "Reject", "this wording is never used again", "reject"),
        Command("e", "edit", "Edit", "reword it, checked as you type, and approve that", "edit"),
        Command("g", "regenerate", "Regenerate", "ask the model for more candidates", "more"),
        Command("u", "undo", "Undo", "take back your last step", "undo"),
        Command("w", "withdraw", "Withdraw", "take back an older decision on this text"),
        Command("C", "comment", "Comment", "say why this text was approved or rejected"),
        Command("x", "save_example", "Save as example", "add it to the spec, for the model to learn from"),
        Command("t", "save_test", "Save as test", "add to the spec that it must pass, or must fail"),
    ],
    "Find": [
        Command("n", "next", "Next", "the next MR that has no approved answer", "next"),
        Command("v", "other_values", "Other values", "another MR of the same shape"),
        Command("/", "search", "Search", "in MRs, queries and answers", "find"),
        Command("f", "filter", "Filter", "by act, source, failed or unreviewed", "filter", True),
        Command("m", "type_mr", "Type an MR", "review any MR"),
    ],
    "Look closer": [
        Command("p", "prompt", "Prompt", "the whole MR, its forms and the exact prompt", "prompt", True),
        Command("o", "ranker", "Ranker", "order the candidates another way", "rank", True),
        Command("y", "style", "Prompt style", "write candidates from another prompt"),
        Command("c", "compare", "Compare", "two rankers or styles side by side; again to stop", "compare", True),
        Command("s", "summary", "Summary", "coverage and scores by act", "summary", True),
        Command("G", "write_all", "Write for all", "keep the model going through the list; again to stop"),
    ],
    "Other": [
        Command("E", "export", "Export", "decisions to CSV or JSON Lines"),
        Command("d", "app.toggle_dark", "Light or dark", "switch the theme"),
        Command("?", "help", "Help", "keys and marks", "help"),
        Command("q", "app.quit", "Quit", "every decision is already saved", "quit"),
    ],
}
COMMANDS = [command for group in GROUPS.values() for command in group]
