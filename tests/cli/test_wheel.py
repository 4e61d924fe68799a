import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_built_wheel_holds_every_source_file_and_runs_outside_the_checkout(tmp_path):
    source, site, work = tmp_path / "source", tmp_path / "site", tmp_path / "work"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, source], check=True)
    for folder in (site / "nlgc").iterdir():
        wanted = {path.relative_to(source) for path in (source / folder.name).rglob("*.*")}
        assert [path for path in wanted if not (site / "nlgc" / path).exists()] == []
    work.mkdir()

    def run(*arguments):
        command = [
            sys.executable,
            "-c",
            f"import sys; sys.path.insert(0, {str(site)!r}); {arguments[0]}",
            *arguments[1:],
        ]
        return subprocess.run(command, cwd=work, check=True, capture_output=True, text=True).stdout

    assert run("import nlgc.cli; print(nlgc.cli.__file__)").startswith(str(site))
    main = "from nlgc.cli import main; main()"
    run(main, "init", "weather")
    run(main, "compile", "weather.nlg")
    assert "3 degrees" in run(main, "generate", "weather.bundle", "inform(temp=3)", "--via", "template")
