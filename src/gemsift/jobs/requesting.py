"""The first stage of `cluster`: settle the columns, the rows and the unit, from the options and a guide."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from gemsift.clustering.methods import GEM, GRAPH
from gemsift.errors import InputError
from gemsift.jobs.guiding.linking import Linked
from gemsift.jobs.request import Request, Settings
from gemsift.reading import Columns, Records, choose_columns
from gemsift.reading.columns import find_column
from gemsift.reading.guide import DOCUMENT, SENTENCE, Guide, unit_named
from gemsift.reading.measurements import learn_known, read_outcome
from gemsift.reading.merged_values import merge_values
from gemsift.reading.where import select_rows
from gemsift.reading.wording import counted, excerpt
from gemsift.results.grouping import LEFT_OUT
from gemsift.results.table_model import TableSorter


@dataclass(frozen=True)
class Named:
    """The options of `cluster` that name columns, rows and the unit, as they were given."""

    text: tuple[str, ...]
    use: tuple[str, ...]
    id: str | None
    ignore: tuple[str, ...]
    outcome: str | None
    prior: str | None
    kinds: Mapping[str, str]
    where: str | None
    unit: str | None


def make_request(
    records: Records, named: Named, settings: Settings, vectors: Any, linked: Linked | None
) -> Request:
    guide = linked.guide if linked else Guide()
    table, merges = merge_values(records.table, guide, strict=True)
    named = _as_before(named, linked, table) if linked else named
    columns = choose_columns(
        table,
        text=named.text,
        use=named.use,
        id=named.id,
        ignore=named.ignore,
        outcome=named.outcome,
        prior=named.prior,
        kinds=named.kinds,
        need_text=vectors is not None,
    )
    where = (guide.where if named.where is None else str(named.where)).strip() or None
    problems, picked = _pick_rows(records, where, columns, guide if named.where is None else None)
    settings = replace(
        settings,
        method=_method_for(settings.method, columns),
        wording=replace(settings.wording, banned=guide.stop_words, kept=guide.keep_words),
        unit=_unit(named.unit or guide.unit or DOCUMENT, columns, vectors),
        where=where,
    )
    _check_fit(settings, columns, linked)
    known = learn_known(table, columns.prior, problems.is_null())
    outcome, remarks = read_outcome(table, columns)
    notes = (*records.notes, *merges, *columns.notes, *picked, *known.notes, *remarks)
    chosen = replace(records, table=table, problems=problems)
    return Request(
        chosen, records.table, columns, bool(named.use), known, outcome, vectors, settings, notes, linked
    )


def _as_before(named: Named, linked: Linked, table: pl.DataFrame) -> Named:
    """Where no column is named, those of the guide's model serve, if the table still has them."""
    if named.id is None and linked.guide.id and find_column(table, linked.guide.id):
        named = replace(named, id=linked.guide.id)
    if linked.model is None or named.text or named.use:
        return named
    sorter, codebook = linked.model
    fields = sorter.space.fields if isinstance(sorter, TableSorter) else ()
    text = tuple(name for name in codebook.text_columns if find_column(table, name))
    use = tuple(field.name for field in fields if field.name not in (*named.ignore, named.outcome))
    kinds = {field.name: field.kind for field in fields if field.name in use} | dict(named.kinds)
    return replace(named, text=text, use=use, kinds=kinds)


def _pick_rows(
    records: Records, where: str | None, columns: Columns, guide: Guide | None
) -> tuple[pl.Series, tuple[str, ...]]:
    """The problems, with one for each row left out, and a note. `guide` is the condition's source."""
    if where is None:
        return records.problems, ()
    try:
        chosen = select_rows(records.table, where, columns.kinds)
        if not chosen.any():
            raise InputError(f"--where: no row meets {excerpt(where)}. Check it against the column's values.")
    except InputError as error:
        if guide is None:
            raise
        raise guide.mistake("where", str(error).removeprefix("--")) from error
    source = "" if guide is None else ", as the guide asks"
    note = f"Kept the {counted(int(chosen.sum()), 'row')} of {len(chosen):,} where {where}{source}."
    return records.problems.fill_null(pl.Series([LEFT_OUT, None]).gather(chosen.astype("int8"))), (note,)


def _unit(given: str, columns: Columns, vectors: Any) -> str:
    if (unit := unit_named(given)) is None:
        raise InputError(f"--unit must be {DOCUMENT} or {SENTENCE}, not {given!r}.")
    if unit == SENTENCE and (columns.table or not columns.text):
        raise InputError("--unit sentence groups text alone. Name it with --text, and leave out --use.")
    if unit == SENTENCE and vectors is not None:
        raise InputError(
            "Your own vectors are of whole records, so they cannot group sentences. Leave out one of the two."
        )
    return unit


def _method_for(method: str, columns: Columns) -> str:
    """The method asked for or, for "", the default."""
    needs_gem = bool(columns.table) or columns.prior is not None
    if needs_gem and method not in ("", GEM):
        what = "take --prior" if columns.prior else "group by a table's columns"
        raise InputError(f"--method {method} cannot {what}. Leave it out, or name the text with --text.")
    return method or (GEM if needs_gem else GRAPH)


def _check_fit(settings: Settings, columns: Columns, linked: Linked | None) -> None:
    if settings.wording.grammar and not columns.text:
        raise InputError("--pos, --entities and --noun-phrases need a column of text. Name one with --text.")
    if linked and linked.model and isinstance(linked.model[0], TableSorter) != bool(columns.table):
        own = "text alone" if columns.table else "a table's columns"
        fix = "Name the same columns as then, or leave out --text and --use."
        raise linked.guide.mistake(
            "model", f"this guide's model groups by {own}, and this run does not. {fix}"
        )
