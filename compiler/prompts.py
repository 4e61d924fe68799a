"""Few-shot prompts."""

from typing import NamedTuple


class Prompt(NamedTuple):
    """What a model is shown. `prefix` and all but the last of `messages` are shared by every MR of an act."""

    prefix: str
    suffix: str
    stop: tuple[str, ...] = ("\n",)
    messages: tuple[tuple[str, str], ...] = ()  # (role, content); when given, the chat template is used instead

    @property
    def text(self) -> str:
        return self.prefix + self.suffix
