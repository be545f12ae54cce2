"""gemsift cluster"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gemsift.cli.terminal import (
    Count,
    Encoder,
    Inputs,
    Jobs,
    Language,
    Scheduler,
    Seed,
    SpacyModel,
    Stemmer,
    StopWords,
    Text,
    console,
    printable,
    tell,
    working,
)

if TYPE_CHECKING:
    from gemsift.jobs.result import Result


def cluster(
    inputs: Inputs,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR", help="The folder for the report and the other files."),
    ],
    text: Text = None,
    use: Annotated[
        list[str] | None,
        typer.Option(
            "--use",
            metavar="COL",
            help="Group by this table column; repeatable. [default: all, if there is no prose]",
        ),
    ] = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="COL", help="The column that identifies a record.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option("--ignore", metavar="COL", help="Leave this column alone; repeatable.")
    ] = None,
    outcome: Annotated[
        str | None,
        typer.Option(
            "--outcome", metavar="COL", help="Describe the groups by this column; never group by it."
        ),
    ] = None,
    prior: Annotated[
        str | None, typer.Option("--prior", metavar="COL", help="A partly filled column of known groups.")
    ] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(
            "--kind",
            metavar="COL=KIND",
            help="number, count, amount, category, yes/no, date, identifier, constant or text; repeatable.",
        ),
    ] = None,
    where: Annotated[
        str | None,
        typer.Option("--where", metavar="CONDITION", help='Group only these rows, as in "rating <= 3".'),
    ] = None,
    unit: Annotated[
        str | None,
        typer.Option(
            "--unit",
            metavar="UNIT",
            help="document, or sentence to give a record several themes. [default: document]",
        ),
    ] = None,
    guide: Annotated[
        Path | None,
        typer.Option(
            "--guide", metavar="FILE", help="Follow this guide.toml: names, keywords, examples and edits."
        ),
    ] = None,
    k: Count = None,
    method: Annotated[
        str | None,
        typer.Option(
            "--method",
            metavar="NAME",
            help="graph, gem, kmeans, nmf, spherical-kmeans, em, plsi, coclustering, "
            "fuzzy-coclustering, hac, divisive, buckshot, nearest-neighbor, mst or genetic. "
            "[default: graph for text, gem for a table]",
        ),
    ] = None,
    encoder: Encoder = "static",
    language: Language = None,
    stop_words: StopWords = None,
    stemmer: Stemmer = "snowball",
    pos: Annotated[
        list[str] | None,
        typer.Option("--pos", metavar="TAGS", help="Keep only these parts of speech, such as noun,propn."),
    ] = None,
    entities: Annotated[
        bool, typer.Option("--entities", help="Treat an entity as one term; list entities and relations.")
    ] = False,
    noun_phrases: Annotated[
        bool, typer.Option("--noun-phrases", help="Name the groups by grammatical noun phrases.")
    ] = False,
    model: SpacyModel = None,
    no_records: Annotated[
        bool,
        typer.Option("--no-records", help="Leave every record and quote out of the report, to share it."),
    ] = False,
    xlsx: Annotated[bool, typer.Option("--xlsx", help="Also write the results as groups.xlsx.")] = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Find and name the groups in documents or a table, and write a report.

    Example: gemsift cluster requests.csv -o out

    Example: gemsift cluster reviews.csv --where "rating <= 3" --unit sentence -o out

    Example: gemsift cluster reviews.csv --guide out/guide.toml -o out

    Example: gemsift cluster customers.csv --outcome churned -o out
    """
    with working() as progress:
        from gemsift.jobs.cluster import cluster as run
        from gemsift.jobs.outputs import REPORT_FILE

        result = run(
            inputs,
            output=output,
            records=not no_records,
            xlsx=xlsx,
            text=text or (),
            use=use or (),
            id=id,
            ignore=ignore or (),
            outcome=outcome,
            prior=prior,
            kind=kind or (),
            where=where,
            unit=unit,
            guide=guide,
            k=k,
            method=method,
            encoder=encoder,
            language=language,
            stop_words=stop_words,
            stemmer=stemmer,
            pos=pos or (),
            entities=entities,
            noun_phrases=noun_phrases,
            model=model,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    tell(result.notes)
    _print_summary(result)
    tell([f"Open {output / REPORT_FILE} for the report."], "bold")


def _print_summary(result: "Result") -> None:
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
