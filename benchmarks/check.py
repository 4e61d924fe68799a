"""Times `nlgc check` against the import of its libraries, and on a spec that is several times larger.

python benchmarks/check.py [--spec domains/weather.nlg] [--times 10] [--runs 5]
"""

import argparse
import os
import re
import resource
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from nlgc.runtime.specs import compile_file, shipped_domains

_ONCE = re.compile(r"(?:relation|domain|language|use|rank|prompt|generate|check|policy)\b")
_DECLARATION = re.compile(r"^(?=[a-z])", re.MULTILINE)
_QUOTED_OR_NAME = re.compile(r'"(?:\\.|[^"\\\n])*"|=\w[\w ]*|\w+')  # a value in an MR stays


def enlarged(spec: Path, times: int) -> str:
    """The spec, then copies of it in which its own slots and acts have other names."""
    source, compilation = spec.read_text(), compile_file(spec)
    own = [place for place, span in compilation.places.items() if span.file == str(spec)]
    keywords = {"yes", "no", "text", "request"}
    names = {str(place[1]) for place in own if place[0] in ("slot", "act", "phrase")} - keywords
    shared = re.compile(rf"act (?:{'|'.join(keywords)})\b")
    parts = [part for part in _DECLARATION.split(source) if not _ONCE.match(part) and not shared.match(part)]
    return source + "".join(_renamed("".join(parts), names, "_" + chr(97 + copy)) for copy in range(times - 1))


def _renamed(source: str, names: set[str], suffix: str) -> str:
    def name(word: re.Match[str]) -> str:
        return word[0] + suffix * (word[0] in names)

    def token(found: re.Match[str]) -> str:
        if not found[0].startswith('"'):
            return name(found)
        return re.sub(r"\{[{%].*?[%}]\}", lambda tag: re.sub(r"'[^']*'|\w+", name, tag[0]), found[0])

    return _QUOTED_OR_NAME.sub(token, source)


def seconds(arguments: list[str], runs: int, folder: str, cold: bool = False) -> float:
    """The median processor time, after one run that fills the caches. With `cold`, nlgc's own starts empty."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"PYTHONPYCACHEPREFIX": f"{folder}/bytecode", "OMP_NUM_THREADS": "1"}
    taken = []
    for run in range(runs + 1):
        environment["NLGC_CACHE_DIR"] = f"{folder}/cache{run if cold else ''}"
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
        taken.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        if "Traceback" in done.stderr:
            sys.exit(done.stderr)
    return median(taken[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spec", type=Path, default=shipped_domains()["weather"])
    parser.add_argument("--times", type=int, default=10, choices=range(2, 27), metavar="N")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        large = Path(folder, "large.nlg")
        large.write_text(enlarged(options.spec, options.times))
        compile_file(large).checked_bundle()
        check = ["-m", "nlgc.cli", "check"]
        imports = seconds(["-c", "import lark, pydantic, jinja2"], options.runs, folder)
        plain = seconds([*check, "--trials", "0", str(options.spec)], options.runs, folder)
        whole = seconds([*check, str(options.spec)], options.runs, folder)
        cold = seconds([*check, "--learned", str(options.spec)], 1, folder, cold=True)
        larger = seconds([*check, str(large)], 1, folder)
        size = large.stat().st_size / options.spec.stat().st_size
    print(f"import lark, pydantic, jinja2  {imports:.3f} s")
    print(f"check, no random trials        {plain:.3f} s  {plain / imports:.1f}x the import")
    print(f"check                          {whole:.3f} s")
    print(f"check --learned, nothing cached {cold:.3f} s")
    print(f"check, spec {size:.1f}x as large      {larger:.3f} s  {larger / whole:.1f}x check")


if __name__ == "__main__":
    main()
