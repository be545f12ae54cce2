"""gemsift cluster"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gemsift.cli import options
from gemsift.cli.terminal import console, printable, tell, working

if TYPE_CHECKING:
    from gemsift.jobs.result import Result


@click.command()
@options.inputs
@options.output("DIR", "The folder for the report and the other files.", required=True)
@options.text
@options.repeated(
    "--use", "COL", "Group by this table column; repeatable. [default: all, if there is no prose]"
)
@options.record_id
@options.ignore
@options.option("--outcome", "COL", "Describe the groups by this column; never group by it.")
@options.option("--prior", "COL", "A partly filled column of known groups.")
@options.repeated(
    "--kind",
    "COL=KIND",
    "number, count, amount, category, yes/no, date, identifier, constant or text; repeatable.",
)
@options.option("--where", "CONDITION", 'Group only these rows, as in "rating <= 3".')
@options.option(
    "--unit", "UNIT", "document, or sentence to give a record several themes. [default: document]"
)
@options.path("--guide", "FILE", "Follow this guide.toml: names, keywords, examples and edits.")
@options.count
@options.option(
    "--method",
    "NAME",
    "graph, gem, kmeans, nmf, spherical-kmeans, em, plsi, coclustering, fuzzy-coclustering, hac, divisive, "
    "buckshot, nearest-neighbor, mst or genetic. [default: graph for text, gem for a table]",
)
@options.encoder
@options.language
@options.stop_words
@options.stemmer
@options.repeated("--pos", "TAGS", "Keep only these parts of speech, such as noun,propn.")
@options.flag("--entities", "Treat an entity as one term; list entities and relations.")
@options.flag("--noun-phrases", "Name the groups by grammatical noun phrases.")
@options.spacy_model
@options.flag("--no-records", "Leave every record and quote out of the report, to share it.")
@options.flag("--xlsx", "Also write the results as groups.xlsx.")
@options.seed
@options.jobs
@options.scheduler
def cluster(inputs: list[Path], output: Path, no_records: bool, **given: Any) -> None:
    """Find and name the groups in documents or a table, and write a report.

    Example: gemsift cluster requests.csv -o out

    Example: gemsift cluster reviews.csv --where "rating <= 3" --unit sentence -o out

    Example: gemsift cluster reviews.csv --guide out/guide.toml -o out

    Example: gemsift cluster customers.csv --outcome churned -o out
    """
    with working() as progress:
        from gemsift.jobs.cluster import cluster as run
        from gemsift.jobs.outputs import REPORT_FILE

        result = run(inputs, output=output, records=not no_records, progress=progress, **given)
    tell(result.notes)
    _print_summary(result)
    tell([f"Open {output / REPORT_FILE} for the report."], "bold")


def _print_summary(result: Result) -> None:
    """A row for each group or, where there are families, for each of those."""
    from rich import box
    from rich.table import Column, Table

    from gemsift.reading.wording import counted
    from gemsift.report.wording import share, stability_figure, stability_word

    run = result.grouping.run
    noun = "row" if "used" in result.grouping.columns.values() else "document"
    heading = f"{counted(run.grouped, noun)} in {counted(len(result.groups), 'group')}"
    numbers = [
        Column(title, justify="right", no_wrap=True)
        for title in ("Family" if result.families else "Group", "Size", "Share")
    ]
    last = Column("Groups", justify="right") if result.families else Column("Stability", no_wrap=True)
    table = Table(
        numbers[0], Column("Name", overflow="fold"), *numbers[1:], last, box=box.SIMPLE_HEAD, pad_edge=False
    )
    for family in result.families:
        table.add_row(
            str(family.family),
            printable(family.name),
            f"{family.size:,}",
            share(family.size, run.grouped),
            str(len(family.groups)),
        )
    for group in () if result.families else result.groups:
        stability = f"{stability_figure(group.stability)} {stability_word(group.stability)}"
        table.add_row(
            str(group.group),
            printable(group.name),
            f"{group.size:,}",
            share(group.size, run.grouped),
            stability,
        )
    if result.families:
        heading += f", in {len(result.families)} families"
    if run.set_aside:
        heading += f"; {counted(run.rows - run.grouped, 'row')} set aside"
    console().print(heading, table, sep="\n")
