"""Each rank against its formula, and the pruned search against scoring every document."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemsift import Index, InputError
from gemsift.compute.blocks import threads
from gemsift.language.tokens import tokenize
from gemsift.retrieval.ranks import RANKS
from gemsift.retrieval.top import best_of

PLAIN = {"language": "und", "encoder": "none"}


def zipf_texts(count, words, seed, longest=12):
    generator, odds = np.random.default_rng(seed), 1 / np.arange(1, words + 1)
    ids = generator.choice(words, (count, longest), p=odds / odds.sum()).tolist()
    sizes = generator.integers(1, longest + 1, count).tolist()
    return [" ".join(f"w{word}" for word in own[:size]) for own, size in zip(ids, sizes, strict=True)]


def count_words(texts, words):
    counts = np.zeros((len(texts), words))
    for row, text in enumerate(texts):
        for word, count in Counter(text.split()).items():
            counts[row, int(word[1:])] = count
    return counts


def spread(hits, documents):
    scores = np.zeros((len(hits.rows), documents + 1))
    np.put_along_axis(scores, hits.rows, hits.scores, axis=1)
    return scores[:, :-1]


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)


@pytest.fixture(scope="module")
def small():
    texts, queries = zipf_texts(300, 40, 0), zipf_texts(20, 40, 1, 5)
    return Index(texts, **PLAIN), queries, count_words(texts, 40), count_words(queries, 40)


@pytest.fixture(scope="module")
def large():
    texts = zipf_texts(70_000, 150, 2)
    return Index(texts, **PLAIN), count_words(texts, 150)


def bm25_scores(counts, asked):
    df, lengths = (counts > 0).sum(axis=0), counts.sum(axis=1, keepdims=True)
    idf = np.log(1 + (len(counts) - df + 0.5) / (df + 0.5))
    return asked * idf @ (counts / (counts + 1.5 * (0.25 + 0.75 * lengths / lengths.mean()))).T


def test_bm25_is_its_formula(small):
    index, queries, counts, asked = small
    assert np.allclose(spread(index.search(queries, 300, "bm25"), 300), bm25_scores(counts, asked), atol=1e-5)


def test_the_cosines_are_their_formulas(small):
    index, queries, counts, asked = small
    information = -np.log2((counts > 0).mean(axis=0))
    weighted = unit((asked > 0) * information) @ unit(counts * information).T
    assert np.allclose(spread(index.search(queries, 300, "cosine"), 300), weighted, atol=1e-5)
    binary = unit(1.0 * (asked > 0)) @ unit(counts).T
    assert np.allclose(spread(index.search(queries, 300, "cosine-binary"), 300), binary, atol=1e-5)


def test_lsi_is_the_cosine_on_the_leading_singular_vectors():
    texts, queries = (
        list({" ".join(sorted(text.split())) for text in zipf_texts(90, 16, 0)}),
        ["w3 w9", "w12"],
    )
    counts, asked = count_words(texts, 16), count_words(queries, 16)
    df = (counts > 0).sum(axis=0)
    idf = np.log(1 + (len(counts) - df + 0.5) / (df + 0.5))
    weights = unit((1 + np.log(np.maximum(counts, 1))) * (counts > 0) * idf)
    axes = np.linalg.svd(weights)[2][:10].T
    expected = np.maximum(unit(asked * idf @ axes) @ unit(weights @ axes).T, 0)
    found = spread(Index(texts, **PLAIN).search(queries, 90, "lsi"), len(texts))
    assert np.abs(found - expected).max() < 0.02


@pytest.mark.parametrize("top", [1, 10, 1000])
@pytest.mark.parametrize("share", [1, 0.3, 0.001])
def test_pruning_changes_nothing(large, top, share):
    (index, counts), queries = large, zipf_texts(12, 150, top, 9)
    allowed = np.random.default_rng(0).random(len(index)) < share
    among = None if share == 1 else allowed
    # With room for every document, no threshold ever rises and nothing is pruned.
    hits, every = (index.search(queries, count, "bm25", among=among) for count in (top, len(index)))
    assert np.array_equal(hits.rows, every.rows[:, :top])
    assert np.array_equal(hits.scores, every.scores[:, :top])
    expected = bm25_scores(counts, count_words(queries, 150)) * allowed
    assert np.allclose(hits.scores, -np.sort(-expected)[:, :top], atol=1e-5)


def test_a_large_batch_gives_the_same_hits_on_any_threads(large):
    index, queries = large[0], zipf_texts(1001, 150, 5, 3)
    with threads(1):
        serial = index.search(queries, 3, "bm25")
    with threads(3):
        assert all(map(np.array_equal, index.search(queries, 3, "bm25"), serial, strict=True))
        assert np.array_equal(index.search(queries[:200], 3, "bm25").rows, serial.rows[:200])


@given(st.lists(st.integers(-2, 6), min_size=1, max_size=80), st.integers(1, 30))
def test_selection_is_a_stable_sort_of_the_positive_scores(values, top):
    scores = np.array(values, np.float32)
    order = np.argsort(-scores, kind="stable")
    assert best_of(scores, top)[0].tolist() == order[scores[order] > 0][:top].tolist()


@given(st.lists(st.sampled_from([*"a1 .'-@<b>İß\0\n猫的", "the ", "Running ", "www.", "l'"])).map("".join))
def test_a_query_is_read_as_a_document_would_be(text):
    parts = Index([text, "running"], language="en")._parts
    terms = parts.collection.analyzer.terms(tokenize([text, ""]))
    expected = Counter(terms.stems[term] for term in terms.form_terms[terms.form_ids] if term >= 0)
    for _, found, counts in (parts.reader.bags([text]), parts.reader.bags([text, ""])):
        assert dict(zip(parts.collection.stems.take(found), counts, strict=True)) == expected


@pytest.mark.parametrize("rank", RANKS)
class TestEveryRank:
    def test_finds_the_subject(self, rank, documents):
        texts, subjects = documents(40)
        hits = Index(texts).search(["tomato compost", "referee penalty"], 10, rank)
        assert [{subjects[row] for row in own} for own in hits.rows] == [{"garden"}, {"football"}]
        assert (hits.scores > 0).all()
        assert (np.diff(hits.scores) <= 0).all()

    def test_gives_fewer_hits_or_none(self, rank):
        index = Index(["red apple", None, "green apple pie", "blue car"])
        hits = index.search(["apple", "qzxwv blorfle", "the", ""], 10, rank)
        assert hits.rows.shape == hits.scores.shape == (4, 10)
        assert set(hits.rows[0, :2]) == {0, 2}
        assert 1 not in hits.rows
        assert (hits.rows[0, 3:] == -1).all()
        assert (hits.rows[1:] == -1).all()
        assert np.array_equal(hits.scores > 0, hits.rows >= 0)
        assert index.search([], 3, rank).rows.shape == (0, 3)

    def test_takes_a_collection_with_no_terms(self, rank, tmp_path):
        Index(["", "the"]).prepare(rank).save(tmp_path / "index")
        assert (Index.load(tmp_path / "index").search("the baby", 2, rank).rows == -1).all()

    def test_copies_tie_in_row_order(self, rank, documents):
        texts = documents(10)[0]
        hits = Index([texts[3], *texts, texts[3]]).search(texts[3], 3, rank)
        assert hits.rows.tolist() == [[0, 4, 41]]
        assert len(set(hits.scores[0])) == 1

    def test_depends_on_no_order_batch_depth_or_threads(self, rank, documents):
        texts, queries = documents(30)[0], ["fever dose nurse", "lawn tax", "physician"]
        index = Index(texts)
        hits = index.search(queries, 120, rank)
        with threads(1):
            backwards = spread(Index(texts[::-1]).search(queries, 120, rank), 120)[:, ::-1]
        assert np.allclose(spread(hits, 120), backwards, atol=1e-3)
        alone = index.search(queries[1], 5, rank)
        assert np.array_equal(alone.rows[0], hits.rows[1, :5])
        assert np.array_equal(alone.scores[0], hits.scores[1, :5])

    def test_filters_before_it_cuts(self, rank, documents):
        index = Index(documents(40)[0])
        rows = index.search("tomato", 10, rank).rows[0]
        among = np.arange(160) == rows[-1]
        assert index.search("tomato", 2, rank, among=among).rows.tolist() == [[rows[-1], -1]]

    def test_like_leaves_out_the_document_itself(self, rank, documents):
        texts, subjects = documents(20)
        rows = Index(texts).like([0, 79], 5, rank).rows
        assert not {0, 79} & set(rows.ravel())
        assert [{subjects[row] for row in own} for own in rows] == [{"money"}, {"medicine"}]


def test_hybrid_knows_meanings_and_puts_the_word_itself_first():
    texts = ["The car is red.", "baby", "Interest rates rose again.", "Rain is expected."]
    assert Index(texts).search("newborn").rows[0, :2].tolist() == [1, -1]
    assert Index(["baby"]).search("newborn", 1).rows.tolist() == [[0]]
    assert Index([*texts, "A newborn needs sleep."]).search("newborn", 2).rows.tolist() == [[4, 1]]
    assert Index(texts, encoder="none").search("newborn", 1).rows.tolist() == [[-1]]


def test_hybrid_ranks_every_holder_of_a_code_above_look_alikes(documents):
    texts = documents(30)[0]
    texts += [f"A1042 {texts[0]}", f"{texts[40]} A1042 {texts[70]} {texts[100]}", f"A1024 {texts[0]}"]
    assert set(Index(texts).search("A1042", 2).rows[0]) == {120, 121}


def test_hybrid_matches_an_unknown_chinese_word_only_by_its_characters():
    index = Index(["今天的天气很好。", "我们喜欢足球。", "他的父亲已经逝世。"])
    assert index.search(["球迷", "龘靐"], 1).rows.tolist() == [[1], [-1]]


def test_hybrid_prefers_words_that_stand_together():
    filler = "alpha beta gamma delta epsilon zeta"
    index = Index([f"credit {filler} card", f"{filler} credit card"], encoder="none")
    assert index.search("credit card", 2).rows.tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("texts", "query", "marked"),
    [
        (["Das Auto ist rot.", "Die Häuser sind sehr alt."], "Haus", "Die [Häuser] sind sehr alt."),
        (["Машина стоит на улице.", "Он читает эти книги."], "книга", "Он читает эти [книги]."),
        (["今天的天气很好。", "我们喜欢足球比赛。"], "足球", "我们喜欢[足球]比赛。"),
        (["Rain.", "<p>Cats &amp; dogs\nwere <b>running</b>!"], "cat runs", "[Cats] & dogs were [running] !"),
        (["Rain.", "Our baby sleeps."], "newborn", "Our [baby] sleeps."),
    ],
)
def test_snippets_mark_stems_in_any_script(texts, query, marked):
    index = Index(texts)
    rows = index.search(query, 1).rows[0]
    assert [snippet.marked("[", "]") for snippet in index.snippets(query, rows)] == [marked]


def test_a_snippet_is_the_window_with_the_most_distinct_matches():
    filler = "word " * 50
    index = Index([f"apple apple apple {filler}. Then an apple fell on the pie {filler}"])
    marked = index.snippets("apple pie", [0, -1], "bm25")[0].marked()
    assert marked.startswith("… Then an **apple** fell on the **pie** word")
    assert marked.endswith("word …")


def test_a_query_is_looked_up_in_every_language():
    english = [f"The houses of the town are old and they have {count} doors." for count in range(20)]
    german = [f"Die Katzen sind in dem Garten und sie haben {count} Bälle." for count in range(20)]
    index = Index(english + german)
    assert set(index.languages) == {"en", "de"}
    assert index.search(["house", "Katze", "die Katzen und der"], 1, "bm25").rows.tolist() == [
        [0],
        [20],
        [20],
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Index([]), "no texts"),
        (lambda: Index("docs.csv"), "list of texts"),
        (lambda: Index([1, 2]), "must be a string"),
        (lambda: Index(["a"], encoder="big"), "--encoder"),
        (lambda: Index(["a"]).search("a", 0), "--top"),
        (lambda: Index(["a"]).search("a", rank="best"), "bm25, cosine"),
        (lambda: Index(["a"]).search("a", among=[0]), "True or False"),
        (lambda: Index(["a"]).like(1), "no row 1"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_bm25_builds_and_imports_nothing_else():
    script = """
import sys, gemsift
index = gemsift.Index(["a baby", "a car"])
index.search("car", rank="bm25")
assert not any(map(index._parts.has, ["lsi", "meaning", "sample"]))
index.search("newborn")
assert not {"sklearn", "polars"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("rank", ["bm25", "cosine"])
@pytest.mark.parametrize("top", [1, 10, 64])
def test_a_batch_of_long_queries_has_the_hits_of_each_alone(documents, rank, top):
    texts = documents(100)[0]
    index, queries = Index([*texts, *texts[:50], "zebra"]), [*texts[::40], "zebra", "", "unheard"]
    alone = [index.search(query, top, rank) for query in queries]
    for together, own in zip(index.search(queries, top, rank), zip(*alone, strict=True), strict=True):
        assert np.array_equal(together, np.vstack(own))
