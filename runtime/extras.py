"""Optional dependencies: a missing one is an error that names its install command."""

from importlib.util import find_spec

from ..dsl.diagnostics import fault


def require(extra: str, purpose: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise fault(
            "missing-extra",
            f"{purpose} needs {' and '.join(missing)}, from the `{extra}` extra",
            hint=f'in a checkout of nlgc, run: pip install ".[{extra}]"',
        )
