"""The commands and the Python of the README and the manual, run as a reader would, in a copy of the examples."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from examples.tutorial import make_logs
from gearfmu.cli import main
from support.chains import thorough

ROOT = Path(__file__).parents[1]
# Getting and installing the project, and the two scripts that do so too. A block marked `text` is not run either.
SETTING_UP = re.compile(
    r"git clone|cd gearfmu$|(python3? -m )?pipx? install|python3? -m venv|source |\. |"
    r"python3? build_scripts/(build_all|run_tests)"
)


def blocks(page, languages):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```({languages})\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def follow(page):
    """Returns how many commands and scripts were run."""
    count = 0
    for language, code in blocks(page, "sh|bash|shell|python"):
        if language == "python":
            exec(compile(code, page, "exec"), {"__name__": "__main__"})
            count += 1
            continue
        for words in (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines()):
            if not words or SETTING_UP.match(" ".join(words)):
                continue
            count += 1
            if words[0] == "cd":
                os.chdir(words[1])
            elif words[0] == "gearfmu":
                assert main(words[1:]) == 0, words
            else:
                assert words[0] in ("python", "fmpy"), f"This test cannot run {words}"
                subprocess.run([sys.executable, *(words[1:] if words[0] == "python" else ["-m", *words])], check=True)
    return count


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for folder in ("examples", "validation"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", ["README.md", "docs/workbench.md", "docs/validating.md", "docs/traces.md"])
def test_a_page_s_commands_work(clone, page):
    assert follow(page) > 0


@thorough
def test_the_analysis_page_s_commands_print_what_it_shows(clone, capsys):
    assert follow("docs/analysis.md") > 0
    said = capsys.readouterr().out.splitlines()
    shown = [line for _, text in blocks("docs/analysis.md", "text") for line in text.splitlines()]
    assert [line for line in shown if line not in said] == []


@thorough
def test_the_commands_on_coupling_work(clone):
    assert follow("docs/coupling.md") > 0


def test_the_tutorial_ends_with_a_fitted_and_validated_fmu(clone):
    follow("docs/tutorial.md")
    folder = clone / "examples" / "tutorial"
    assert tomllib.loads((folder / "fitted.toml").read_text())["set"] == pytest.approx(make_logs.TRUTH, rel=0.02)
    assert (folder / "fmus" / "fmi2" / "Winch.fmu").is_file()
    assert (folder / "fmus" / "fmi2" / "Lifter.fmu").is_file()
    assert "3 of 3 passed" in (folder / "report" / "index.html").read_text(encoding="utf-8")
    (folder / "fitted.toml").write_text("[set]")
    assert main(["validate", "check", "--target", "fmi2"]) == 1  # the data sheet's values alone do not pass


def test_the_tutorial_shows_its_files_as_they_are():
    files = [path.read_text() for path in (ROOT / "examples" / "tutorial").rglob("*.toml")]
    shown = blocks("docs/tutorial.md", "toml")
    assert shown
    assert all(any(code in text for text in files) for _, code in shown)


def test_the_ci_job_runs_the_tutorial_s_own_commands():
    ((_, job),) = blocks("docs/tutorial.md", "yaml")
    commands = re.findall(r"- (gearfmu .*\n)", job)
    assert len(commands) == 3
    assert set(commands) <= {code for _, code in blocks("docs/tutorial.md", "sh")}
