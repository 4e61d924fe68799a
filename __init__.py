"""nlgc writes the responses of a dialogue system: `nlgc.load("weather.nlg").generate(mr).text`."""

from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
__all__ = [
    "Answer",
    "Candidate",
    "Generator",
    "NlgcError",
    "Problem",
    "Settings",
    "Turn",
    "Verdict",
    "__version__",
    "load",
]

if TYPE_CHECKING:
    from .runtime import Answer, Candidate, Generator, NlgcError, Problem, Settings, Turn, Verdict, load
else:

    def __getattr__(name: str) -> Any:
        """Imports the runtime on first use, so that a command which needs none of it starts sooner."""
        if name not in __all__:
            raise AttributeError(f"module 'nlgc' has no attribute {name!r}")
        from . import runtime

        return getattr(runtime, name)
