import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from gemsift.language.lexicons import language_codes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The reader's own files, as the examples name them.
STAND_INS = {
    "tickets.csv": "subject,body\nLate order,It came after midnight\nRefund,I was charged twice\n",
    "new.csv": "text\nMy card was declined\n",
    "queries.csv": "id,text\n1,late delivery\n",
    "qrels.txt": "1 0 366 1\n",
    "reports/rents.md": "# Rents\n\nThey rose in May.",
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
    exec(code, {})
    assert (tmp_path / "out" / "report.html").exists() == ('"out"' in code)


def commands_of(page):
    """Its lines of shell, less synopses, installs, and those that need a hub model or a cluster."""
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text())
    lines = [line for kind, block in blocks if kind in ("", "sh", "bash") for line in block.splitlines()]
    runnable = (line for line in lines if line.startswith(("gemsift ", "echo ")))
    return [line for line in runnable if not re.search(r"INPUT|INDEX|FILE|--model|--scheduler", line)]


@pytest.mark.parametrize("page", [*filter(commands_of, PAGES)], ids=lambda page: page.name)
def test_the_command_examples_run(page, tmp_path):
    script = "\n".join(commands_of(page))
    if "--entities" in script and not find_spec("en_core_web_sm"):
        pytest.skip("spaCy's en_core_web_sm is not installed")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "reports").mkdir()
    for name, content in STAND_INS.items():
        (tmp_path / name).write_text(content)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https://)([^)#]+)#?([^)]*)\)", page.read_text()):
        target = page.parent / file
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [heading.lower().replace(".", "").replace(" ", "-") for heading in headings]


def test_the_languages_are_listed():
    listed = re.search(r"word lists for `([^`]+)`", (ROOT / "docs" / "words.md").read_text())[1]
    assert listed.split() == sorted(language_codes())
