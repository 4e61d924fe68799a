"""What the runtime asks of anything that writes candidates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from ...compiler.prompts import Prompt


@dataclass(eq=False)
class Wave:
    """A call for `count` samples of one prompt."""

    prompt: Prompt
    count: int
    seed: int
    max_tokens: int
    temperature: float = 0.7  # 0 is greedy
    top_p: float = 1.0
    # Given a sample's text so far, up to its last complete word. True ends that sample as `dropped`.
    should_drop: Callable[[str], bool] | None = None


class Completion(NamedTuple):
    text: str  # without the stop string
    finish: Literal["stop", "length", "dropped"]
    logprob: float | None = None  # mean per token, at temperature 1; None where the backend can't tell
    tokens: int = 0


class Backend(Protocol):
    name: str

    def sample(self, pull: Callable[[], Wave | None]) -> Iterator[tuple[Wave, Completion]]:
        """Yields exactly `count` completions for each wave, each as soon as it ends.

        Calls `pull` whenever it has room for more work. None means "nothing now": the caller may have more after the
        next completion. Ends when nothing is running and `pull` gives None. A failure is an `NlgcError`, after which
        the backend can be used again.
        """
        ...
