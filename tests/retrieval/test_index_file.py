"""Saving, opening and growing an index."""

import mmap

import numpy as np
import pytest

from gemsift import Index, InputError, ModelFileError, storage
from gemsift.features import transformer
from gemsift.retrieval import parts
from gemsift.retrieval.ranks import RANKS

QUERIES = ["fever dose", "lawn tax zebra", "physician"]


def same_hits(first, second, rank):
    return all(
        map(np.array_equal, first.search(QUERIES, 20, rank), second.search(QUERIES, 20, rank), strict=True)
    )


def reopen(stored, folder):
    (folder / "index").write_bytes(storage.pack(stored))
    return Index.load(folder / "index")


@pytest.fixture(scope="module")
def built(documents, tmp_path_factory):
    index, path = Index(documents(20)[0]).prepare("plsi"), tmp_path_factory.mktemp("index") / "docs.index"
    index.save(path)
    return index, path


@pytest.mark.parametrize("mapped", [False, True])
def test_a_saved_index_answers_alike_and_learns_nothing_again(built, mapped, monkeypatch, tmp_path):
    monkeypatch.setattr(storage, "_LEAST_MAPPED", 200 if mapped else 2**30)
    for name in ("bm25_postings", "learn_lsi", "learn_plsi", "learn_meaning", "read_collection"):
        monkeypatch.setattr(parts, name, None)
    opened = Index.load(built[1])
    assert all(same_hits(built[0], opened, rank) for rank in RANKS)
    assert opened.text(79) == built[0].text(79)
    memory = opened._parts.bm25.rows
    while isinstance(memory, np.ndarray):
        memory = memory.base
    assert isinstance(getattr(memory, "obj", memory), mmap.mmap) == mapped
    opened.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == built[1].read_bytes()


def test_adding_to_a_small_index_equals_a_fresh_build(built):
    texts = [built[0].text(row) for row in range(80)]
    grown, fresh = Index.load(built[1]).add("A zebra on the lawn."), Index([*texts, "A zebra on the lawn."])
    assert all(same_hits(grown, fresh, rank) for rank in RANKS)


def test_a_large_index_folds_documents_in(built, monkeypatch, tmp_path):
    monkeypatch.setattr(parts, "SAMPLE", 50)
    texts, more = [built[0].text(row) for row in range(80)], ["A zebra on the lawn.", "Aardvark babies", ""]
    old = Index.load(built[1])
    Index.load(built[1]).add(more[:1]).add(more[1:]).save(tmp_path / "grown")
    grown, fresh = Index.load(tmp_path / "grown"), Index(texts + more)
    assert all(same_hits(grown, fresh, rank) for rank in ("bm25", "cosine", "cosine-binary"))
    assert np.array_equal(grown._parts.lsi.loadings, old._parts.lsi.loadings)
    for rank in ("lsi", "plsi"):
        assert 80 in grown.search("lawn", 25, rank).rows
    assert grown.search(["newborn", "zebra"], 1).rows.tolist() == [[81], [80]]
    assert grown.text(81) == more[1]


def test_a_transformer_encodes_each_text_once_and_must_not_change(monkeypatch, tmp_path):
    seen, axes = [], {"lamp": 0, "light": 0, "sofa": 1, "chair": 2}

    def encode(texts):
        seen.extend(texts)
        return np.eye(4, dtype=np.float32)[[axes.get(text, 3) for text in texts]]

    monkeypatch.setattr(transformer, "load_transformer", lambda name: encode)
    Index(["sofa", "lamp"], encoder=tmp_path).save(tmp_path / "index")
    assert Index.load(tmp_path / "index").add("chair").search("light", 1).rows.tolist() == [[1]]
    assert seen.count("lamp") == seen.count("chair") == 1
    axes["sofa"] = 3
    with pytest.raises(InputError, match="has changed"):
        Index.load(tmp_path / "index").search("light")


def test_only_an_index_is_written_over(built, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a gemsift index"):
        built[0].save(tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("harm", [lambda array: array[:-1], lambda array: array[None], None])
def test_every_array_is_checked(built, harm, tmp_path):
    stored = storage.unpack(built[1])
    for name in set(stored.arrays) - {"columns"}:
        arrays = {key: array for key, array in stored.arrays.items() if key != name}
        if harm is None and name == "plsi_terms":
            continue
        arrays |= {name: harm(stored.arrays[name])} if harm else {}
        with pytest.raises(ModelFileError, match="damaged"):
            reopen(storage.Contents(stored.manifest, arrays), tmp_path)


@pytest.mark.parametrize("value", [-1, 10**6])
@pytest.mark.parametrize(
    "name", ["sequence", "offsets", "texts_offsets", "bm25_starts", "bm25_rows", "lsi_terms", "static_terms"]
)
def test_every_place_is_checked(built, name, value, tmp_path):
    stored = storage.unpack(built[1])
    stored.arrays[name][3] = value
    with pytest.raises(ModelFileError, match="damaged"):
        reopen(stored, tmp_path)


def test_a_cut_file_a_missing_one_and_a_model_are_refused(built, tmp_path):
    (tmp_path / "cut").write_bytes(built[1].read_bytes()[:5000])
    (tmp_path / "model").write_bytes(storage.pack(storage.Contents({"kind": "text clustering"}, {})))
    for name, message in {"cut": "damaged", "absent": "no index at", "model": "not an index"}.items():
        with pytest.raises(ModelFileError, match=message):
            Index.load(tmp_path / name)
