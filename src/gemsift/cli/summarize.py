"""gemsift summarize"""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from gemsift.cli.terminal import Inputs, Jobs, Language, console, printable, tell, working

# Longer lines are hard to read, however wide the terminal.
_WIDEST = 110


def summarize(
    inputs: Inputs,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A .csv or .jsonl file to write. [default: print]"
        ),
    ] = None,
    text: Annotated[
        list[str] | None,
        typer.Option("--text", metavar="COL", help="The text; repeatable. [default: the column of prose]"),
    ] = None,
    id: Annotated[
        str | None,
        typer.Option("--id", metavar="COL", help="Label each record by this. [default: its title or file]"),
    ] = None,
    by: Annotated[
        str | None, typer.Option("--by", metavar="COL", help="One summary for each value of this column.")
    ] = None,
    together: Annotated[bool, typer.Option("--together", help="One summary of all the records.")] = False,
    where: Annotated[
        str | None,
        typer.Option("--where", metavar="CONDITION", help='Only the rows that meet it: "rating <= 3".'),
    ] = None,
    sentences: Annotated[
        int | None,
        typer.Option("--sentences", metavar="N", help="At most N sentences. [default: 3, without --words]"),
    ] = None,
    words: Annotated[int | None, typer.Option("--words", metavar="N", help="At most N words.")] = None,
    phrases: Annotated[int, typer.Option("--phrases", metavar="N", help="At most N key phrases.")] = 5,
    language: Language = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    jobs: Jobs = None,
) -> None:
    """Summarise each record, each group, or the whole input, in its own sentences.

    Example: gemsift summarize out/assignments.csv --by group_name
    """
    output = None if output == Path("-") else output
    with working() as progress:
        from gemsift.jobs.summarize import summarize as run

        summaries = run(
            inputs,
            output=output,
            text=text or (),
            id=id,
            by=by,
            together=together,
            where=where,
            sentences=sentences,
            words=words,
            phrases=phrases,
            language=language,
            jobs=jobs,
            progress=progress,
        )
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
