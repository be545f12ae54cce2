"""gemsift compare"""

from typing import Annotated

import typer

from gemsift.cli.terminal import (
    Count,
    Encoder,
    Inputs,
    Jobs,
    Language,
    Seed,
    Stemmer,
    StopWords,
    Text,
    print_table,
    tell,
    working,
)

# The rest would not fit a terminal. Python has them, and so has `gemsift evaluate`.
_NOT_SHOWN = ("precision", "recall", "purity", "groups", "note")


def compare(
    inputs: Inputs,
    label: Annotated[
        str | None, typer.Option("--label", metavar="COL", help="A column of known classes to score against.")
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option("--method", metavar="NAME", help="A method; repeatable. [default: all]"),
    ] = None,
    text: Text = None,
    k: Count = None,
    encoder: Encoder = "static",
    language: Language = None,
    stop_words: StopWords = None,
    stemmer: Stemmer = "snowball",
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Group the same documents by several methods, and tabulate their quality and time.

    Example: gemsift compare requests.csv --label intent -k 12
    """
    with working() as progress:
        from gemsift.jobs.compare import compare as run

        result = run(
            inputs,
            label=label,
            method=method or (),
            text=text or (),
            k=k,
            encoder=encoder,
            language=language,
            stop_words=stop_words,
            stemmer=stemmer,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    refusals = [f"{row['method']}: {row['note']}" for row in result.table.to_dicts() if row.get("note")]
    tell([*result.notes, *refusals])
    print_table(result.table.drop(_NOT_SHOWN, strict=False))
