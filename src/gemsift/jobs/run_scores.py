"""Score a search's results against relevance judgements."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from gemsift.errors import InputError
from gemsift.evaluation.pairing import Pairing, pair
from gemsift.evaluation.ranking import RECALL_LEVELS, interpolated_precision, ranking_measures
from gemsift.reading.rankings import read_qrels, read_run, respelled
from gemsift.reading.records import Records
from gemsift.reading.wording import counted, listed
from gemsift.results.scores import Scores
from gemsift.storage import write_files
from gemsift.targets import refuse_foreign

_EXAMPLES = 3


def score_run(data: Any, judgements: Any, cutoff: int, per_query: bool, picture: Path | None) -> Scores:
    """Each measure is the mean over the judged queries."""
    if picture is not None:
        _check_picture(picture)
    run, qrels = read_run(data), read_qrels(judgements)
    run = replace(run, table=respelled(run.table, qrels.table))
    pairing = pair(run.table, qrels.table)
    notes = (*run.notes, *qrels.notes, *_id_notes(pairing, run, qrels), *_query_notes(pairing, run, qrels))
    values = ranking_measures(pairing, cutoff)
    measures = {name: float(own.mean()) for name, own in values.items()}
    curve = pl.DataFrame({"recall": RECALL_LEVELS, "precision": interpolated_precision(pairing).mean(axis=0)})
    if picture is not None:
        _draw(
            picture, curve, f"{counted(len(pairing.queries), 'query', 'queries')}, MAP {measures['MAP']:.3f}"
        )
    queries = pl.DataFrame({"query": pairing.queries, **values}) if per_query else None
    return Scores(measures, None, notes, queries, curve)


def _id_notes(pairing: Pairing, run: Records, qrels: Records) -> list[str]:
    """Ids that do not match give scores of 0, which would pass for a poor search."""
    if pairing.judged or not run.table["doc"].count():
        return []
    if not run.table["query"].is_in(pairing.queries.implode()).any():
        raise InputError(
            f"No query of {run.source} is in {qrels.source}: {_examples('query', run, qrels)}. "
            "Give the queries the ids that the judgements use."
        )
    if run.table["doc"].is_in(qrels.table["doc"].implode()).any():
        return [
            f"No document of {run.source} is judged for the query that found it, so every score is 0. "
            "Check that both sides number the queries and the documents alike."
        ]
    return [
        f"The document ids do not match, so every score is 0: {_examples('doc', run, qrels)}. "
        "Build the index with --id and the column that the judgements use."
    ]


def _examples(column: str, run: Records, qrels: Records) -> str:
    ours, theirs = (
        listed(own.table[column].drop_nulls().unique(maintain_order=True).head(_EXAMPLES).to_list()) or "none"
        for own in (run, qrels)
    )
    return f"the run has {ours}, and the judgements have {theirs}"


def _query_notes(pairing: Pairing, run: Records, qrels: Records) -> list[str]:
    places = pl.Series(range(len(pairing.queries)))
    hopeless = ~places.is_in(pl.Series(pairing.ideal.queries).cast(pl.Int64).implode())
    groups = {
        "Left out {} with no judgement": pairing.unjudged,
        "Scored 0 for {} with no hit in the run": pairing.queries.filter(pairing.retrieved == 0),
        "Scored 0 for {} with no relevant document": pairing.queries.filter(hopeless),
    }
    notes = [
        f"{wording.format(counted(len(ids), 'query', 'queries'))}: {listed(ids.to_list(), _EXAMPLES)}."
        for wording, ids in groups.items()
        if len(ids)
    ]
    return notes + [
        f"In {own.source}, passed over {counted(repeats, 'line')} whose query and document come again later."
        for own, repeats in zip((run, qrels), pairing.repeats, strict=True)
        if repeats
    ]


def _check_picture(path: Path) -> None:
    from gemsift.report.curve import FORMATS, is_curve  # The report's templates are slow to import.

    if path.suffix.lower() not in FORMATS:
        raise InputError(f"--curve: name a file that ends in {' or '.join(FORMATS)}, not {path.name}.")
    refuse_foreign(path, is_curve, "a curve that gemsift drew", "--curve")


def _draw(path: Path, curve: pl.DataFrame, caption: str) -> None:
    from gemsift.report.curve import FORMATS

    draw = FORMATS[path.suffix.lower()]
    write_files({path: draw(curve["recall"].to_numpy(), curve["precision"].to_numpy(), caption)})
