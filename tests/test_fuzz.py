"""Damaged and random input to the parsers that gemsift wrote. The guide's is in its own tests."""

import copy
import json
from unittest import mock

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gemsift
from gemsift import storage
from gemsift.errors import GemsiftError
from gemsift.language.sentences import split_sentences
from gemsift.language.tokens import tokenize
from gemsift.reading.formats import read_content

SCRAPS = [
    *" \n\r\t\0.,;|'\"-+#@&/:<>_",
    "www.",
    "://",
    "a.com/",
    "&amp;",
    "<br>",
    "é",
    "’",
    "中文",
    "ไทย",
    "\ud800",
]
SCRAPS += [
    "a",
    "Wi",
    "12",
    "x" * 119,
    "\u200b",
    "\U000e0001",
    "\U0010ffff",
    "\u0301",
    "İ",
    "。",
    "...",
    "Dr.",
]
texts = st.lists(st.one_of(st.sampled_from(SCRAPS), st.text(max_size=2)), max_size=30).map("".join)
CELLS = [
    b"text",
    b"id",
    b"Title",
    b"1",
    b"2,5",
    b"a b c d",
    b"",
    b'"',
    b'""',
    b"sep=",
    b"#",
    b"\xef\xbb\xbf",
    b"\xe9",
]
CELLS += [
    b",",
    b",",
    b";",
    b"\t",
    b"|",
    b"\n",
    b"\n",
    b"\n",
    b"\r\n",
    b"\r",
    b"\0",
    b"```",
    b"{",
    b"[",
    b"2024-01-02",
]
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    7,
    2**70,
    1e308,
    float("nan"),
    "",
    "x",
    "../x",
    [],
    [[]],
    ["x"],
    [None],
    {},
    {"x": 1},
]


def outcome(action):
    """What a user would see: a result, or one of gemsift's own errors."""
    try:
        return action()
    except GemsiftError as error:
        return str(error)


@given(st.lists(texts, max_size=4))
def test_the_scanner_reads_each_text_as_it_would_alone(documents):
    together = tokenize(documents)
    assert [together.text(at) for at in range(len(documents))] == [
        tokenize([own]).text(0) for own in documents
    ]


@given(st.lists(texts, max_size=4))
def test_sentences_are_slices_in_order(documents):
    found = split_sentences(documents)
    places = list(zip(found.owners.tolist(), found.starts.tolist(), found.ends.tolist(), strict=True))
    assert places == sorted(places)
    assert found.texts == [documents[owner][start:end] for owner, start, end in places]


@given(
    st.lists(st.sampled_from(CELLS), max_size=60).map(b"".join), st.sampled_from(["a.csv", "a.txt", "a.tsv"])
)
def test_the_header_finder_gives_a_table_or_a_message(content, name):
    found = outcome(lambda: read_content(content, name))
    assert name in found if isinstance(found, str) else len(found.problems) == found.table.height


@pytest.fixture(scope="module")
def rows(example):
    return pl.read_csv(example, infer_schema=False).head(60)


@pytest.fixture(scope="module")
def stored(rows, tmp_path_factory):
    """One saved file of each kind."""
    folder = tmp_path_factory.mktemp("kinds")
    gemsift.cluster(rows, unit="sentence").create("Cards", "card").discard(1).pin(1).save(folder / "themes")
    gemsift.cluster(rows, text="text", use=["plan", "rating"], k=2).save(folder / "table")
    gemsift.train(rows, text="text", use=["rating"], label="plan", output=folder / "classifier")
    gemsift.index(rows, output=folder / "index")
    files = [
        folder / "themes/model.gemsift",
        folder / "table/model.gemsift",
        folder / "classifier",
        folder / "index",
    ]
    return [storage.unpack(file) for file in files]


def places_in(value):
    """Every container in a JSON value, with each of its first keys."""
    keys = (
        list(value)
        if isinstance(value, dict)
        else range(min(len(value), 3))
        if isinstance(value, list)
        else ()
    )
    for key in keys:
        yield value, key
        yield from places_in(value[key])


def damaged(contents, draw):
    manifest, arrays = copy.deepcopy(contents.manifest), dict(contents.arrays)
    if draw(st.booleans()):
        places = list(places_in(manifest))
        holder, key = places[draw(st.integers(0, len(places) - 1))]
        holder[key] = json.loads(json.dumps(draw(st.sampled_from(ODD_VALUES))))
        if draw(st.integers(0, 5)) == 0:
            del holder[key]
    else:
        array = arrays[name := draw(st.sampled_from(sorted(arrays)))]
        poked = array.copy()
        poked.flat[draw(st.integers(0, max(array.size - 1, 0))) :: 7] = np.array(
            draw(st.sampled_from([-1, 0, 1, 250, 10**6]))
        ).astype(array.dtype)
        changes = [
            poked,
            poked,
            array[1:],
            array[:0],
            array[::-1],
            array.T,
            array[None],
            np.zeros_like(array),
            array > 0,
        ]
        arrays[name] = changes[draw(st.integers(0, len(changes) - 1))]
    return storage.Contents(manifest, arrays)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", range(4), ids=["themes", "table", "classifier", "index"])
@given(data=st.data())
def test_a_damaged_file_is_refused_or_works(stored, rows, tmp_path_factory, kind, data):
    path = tmp_path_factory.getbasetemp() / f"damaged-{kind}"
    path.write_bytes(storage.pack(damaged(stored[kind], data.draw)))
    # A damaged name of an encoder would be looked up on the hub.
    with mock.patch("huggingface_hub.constants.HF_HUB_OFFLINE", True):
        found = outcome(
            lambda: gemsift.search(path, "late order") if kind == 3 else gemsift.assign(path, rows.head(8))
        )
    assert isinstance(found, str) or len(found) <= 10
