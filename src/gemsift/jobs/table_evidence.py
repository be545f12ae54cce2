"""Read new rows as a table's model needs them."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from gemsift.compute.arrays import Flags
from gemsift.errors import InputError
from gemsift.features.corpus import gather_corpus
from gemsift.reading import join_texts, match_text_columns
from gemsift.reading.measurements import match_fields, match_known
from gemsift.results.model import Codebook
from gemsift.results.table_model import Evidence, TableSorter, gather_evidence


def read_evidence(
    sorter: TableSorter,
    codebook: Codebook,
    table: pl.DataFrame,
    readable: Flags,
    text: Sequence[str],
    vectors: Any,
) -> tuple[Evidence, tuple[str, ...]]:
    """Also returns notes on the columns."""
    if sorter.text is None and (text or vectors is not None):
        raise InputError("This model groups by a table's columns alone. Leave out the text and the vectors.")
    known, columns = match_known(table, codebook.prior), match_fields(table, sorter.space.fields)
    placed, notes = None, known.notes
    if sorter.text is not None:
        chosen = match_text_columns(table, codebook.text_columns, text=text)
        documents = gather_corpus(join_texts(table, chosen.text), readable, vectors, 0)
        placed, notes = (sorter.text.place(documents), documents), (*notes, *chosen.notes)
    return gather_evidence(sorter.space, columns, placed, known.labels, readable), notes
