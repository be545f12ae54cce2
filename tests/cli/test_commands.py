import csv
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from gemsift.cli import app

ROOT = Path(__file__).parents[2]


def invoke(*arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


def test_cluster_prints_results_to_stdout_and_progress_to_stderr(example, saved, tmp_path):
    done = invoke("cluster", example, "-o", tmp_path, env={"COLUMNS": "200"})
    assert done.exit_code == 0
    assert all(group.name in done.stdout for group in saved[0].groups)
    assert "Finding the groups" in done.stderr
    assert 'column "text"' in done.stderr
    assert (tmp_path / "groups.json").read_bytes() == (saved[1] / "groups.json").read_bytes()


def test_many_groups_print_as_families(example, tmp_path):
    assert re.search(
        r"in 30 groups, in \d+ families", invoke("cluster", example, "-o", tmp_path, "-k", 30).stdout
    )


def test_assign_reads_standard_input_and_writes_standard_output(saved):
    done = invoke("assign", saved[1], "-", input="my card was declined\nthe app keeps crashing\n")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["text"] for row in rows] == ["my card was declined", "the app keeps crashing"]
    assert "card" in rows[0]["group_name"]


def test_stop_words_can_be_seen_edited_and_passed_back(example, tmp_path):
    words = invoke("stop-words", "en").stdout
    assert "the" in words.split()
    (tmp_path / "words.txt").write_text(words + "Declined\n", encoding="utf-16")
    done = invoke("cluster", example, "-o", tmp_path / "out", "--stop-words", tmp_path / "words.txt")
    assert "declined" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cluster missing.csv -o {out}", "missing.csv"),
        ("cluster {example} -o {out} --text txet", 'Did you mean "text"'),
        ("cluster {example} -o {out} -k 900", "more groups than"),
        ("cluster {example} -o {out} -k many", "Invalid value for '-k'"),
        ("cluster {example} -o {out} --stop-words missing.txt", "missing.txt"),
        ("cluster {example} -o {example}", "need a folder"),
        ("cluster {example} -o {example}/below", "Could not write"),
        ("cluster {example}", "--output"),
        ("assign {example} {example} -o {out}", "not a gemsift model"),
        ("assign {model} {example} -o {out}.xlsx", "written as CSV"),
        ("stop-words xx", "no word lists"),
    ],
)
def test_a_mistake_exits_2_with_one_message(arguments, message, example, saved, tmp_path):
    done = invoke(
        *(part.format(example=example, model=saved[1], out=tmp_path / "out") for part in arguments.split())
    )
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_column_name_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "in.json").write_text('[{"[red]\\u001b[2J": "the red fox"}]')
    done = invoke("cluster", tmp_path / "in.json", "-o", tmp_path / "out")
    assert "[red]" in done.stderr
    assert "\x1b" not in done.output


@pytest.mark.parametrize("command", [[], ["cluster"], ["assign"]])
def test_help_loads_no_numerical_library(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gemsift", *command, "--help"],
        capture_output=True,
        text=True,
    )
    assert "Example: gemsift" in done.stdout
    assert not re.search(r"\b(numba|sklearn|numpy|polars)\b", done.stderr)


def test_the_first_run_says_what_it_waits_for_and_survives_an_ascii_terminal(tmp_path):
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "gemsift", "cluster", "-", "-o", str(tmp_path / "out")]
    runs = [
        subprocess.run(
            command, input="股票市场\n足球比赛\n".encode(), capture_output=True, env=settings, check=True
        )
        for _ in range(2)
    ]
    assert [done.stderr.count(b"Compiling") for done in runs] == [1, 0]


def test_every_command_and_option_is_documented():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for name, command in app.commands.items():
        assert f"gemsift {name}" in manual
        assert f"Example: gemsift {name}" in command.help
        assert all(option.opts[-1] in manual for option in command.params if option.opts[0].startswith("-"))
