import sys

import polars as pl

from gemsift.features.texts import Texts


def test_a_column_is_stripped_and_hashed_as_a_list_is():
    edges = [own for own in map(chr, range(sys.maxunicode)) if own.isspace()] + ["\0", "\u200b", "\ufeff"]
    texts = ["", *edges, *(f"{edge}né {at}{edge}" for at in range(400) for edge in edges)]
    column = Texts(pl.Series(texts))
    assert len(column.blocks()) > 1
    assert column.hashes.tolist() == Texts(texts).hashes.tolist()
