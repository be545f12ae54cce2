"""gemsift summarize"""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from gemsift.cli import options
from gemsift.cli.terminal import console, printable, tell, working

# Longer lines are hard to read, however wide the terminal.
_WIDEST = 110


@click.command()
@options.inputs
@options.file_or_pipe("FILE", "A .csv or .jsonl file to write. [default: print]")
@options.repeated("--text", "COL", "The text; repeatable. [default: the column of prose]")
@options.option("--id", "COL", "Label each record by this. [default: its title or file]")
@options.option("--by", "COL", "One summary for each value of this column.")
@options.flag("--together", "One summary of all the records.")
@options.option("--where", "CONDITION", 'Only the rows that meet it: "rating <= 3".')
@options.number("--sentences", "N", "At most N sentences. [default: 3, without --words]")
@options.number("--words", "N", "At most N words.")
@options.number("--phrases", "N", "At most N key phrases.", default=5)
@options.language
@options.flag("--json", "Print JSON Lines.")
@options.jobs
def summarize(inputs: list[Path], output: Path | None, json: bool, **given: Any) -> None:
    """Summarise each record, each group, or the whole input, in its own sentences.

    Example: gemsift summarize out/assignments.csv --by group_name
    """
    with working() as progress:
        from gemsift.jobs.summarize import summarize as run

        summaries = run(inputs, output=output, progress=progress, **given)
    tell(summaries.notes)
    if json:
        sys.stdout.buffer.write(summaries.as_json_lines())
    elif output is None:
        stream = console().file
        width = min(shutil.get_terminal_size().columns, _WIDEST) if stream.isatty() else None
        for summary in summaries.table.iter_rows(named=True):
            stream.writelines(f"{line}\n" for line in _lines(summary, width))
    if output is not None:
        tell([f"Wrote {len(summaries):,} {'summary' if len(summaries) == 1 else 'summaries'} to {output}."])


def _lines(summary: Mapping[str, Any], width: int | None) -> Iterator[str]:
    """A heading, the sentences, the key phrases and a blank line. Only a terminal's lines are wrapped."""
    labels = [_one_line(str(value)) for value in list(summary.values())[:-3] if value is not None]
    grouped = "records" in summary
    if grouped:
        name = labels[0] if len(labels) > 1 else "All"
        yield f"{name} ({summary['records']:,} record{'s' * (summary['records'] != 1)})"
    else:
        yield f"Row {': '.join(labels)}"
    items = [
        f"- {sentence['text']}" + f" [row {sentence['row']}]" * grouped for sentence in summary["sentences"]
    ] or ["(no words)"]
    if summary["key_phrases"]:
        items.append(f"Key phrases: {'; '.join(summary['key_phrases'])}")
    for item in map(_one_line, items):
        yield (
            f"  {item}"
            if width is None
            else textwrap.fill(item, width, initial_indent="  ", subsequent_indent="    ")
        )
    yield ""


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
