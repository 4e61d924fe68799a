"""The small model that `nlgc train` stores beside a spec."""

from pathlib import Path

MANIFEST = "student.json"


def student_folder(spec: Path) -> Path:
    """Returns `NAME.student`, beside `NAME.nlg` or the bundle `NAME.bundle`."""
    spec = spec.absolute()
    return (spec.parent if spec.name == "bundle.json" else spec).with_suffix(".student")
