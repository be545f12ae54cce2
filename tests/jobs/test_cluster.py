import random
import unicodedata
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import gemsift
from gemsift.report import render_report


@pytest.fixture(scope="module")
def feedback(example):
    return pl.read_csv(example)["text"].fill_null("").to_list()


def invented_subjects(count, seed=0):
    generator = random.Random(seed)

    def word():
        return "".join(generator.choice("bdfgklmnprtvz") + generator.choice("aiou") for _ in range(4))

    return {subject: " ".join(word() for _ in range(14)) for subject in range(count)}


def without_rows(groups):
    def plain(part, **more):
        return replace(part, examples=(), quotes=[quote.text for quote in part.quotes], **more)

    return [
        plain(group, subgroups=list(map(plain, group.subgroups)), summary=[own.text for own in group.summary])
        for group in groups
    ]


@pytest.mark.parametrize("encoder", ["static", "none"])
def test_subjects_are_found(documents, encoder):
    texts, subjects = documents(50)
    result = gemsift.cluster(texts, encoder=encoder)
    assert adjusted_rand_score(subjects, result.labels) == 1
    assert all(group.stability > 0.9 for group in result.groups)
    assert result.assignments["confidence"].min() > 0.9


def test_the_example_gives_a_consistent_result(saved):
    result = saved[0]
    table, sizes = result.assignments, [group.size for group in result.groups]
    assert 6 <= len(sizes) <= 12
    assert sizes == sorted(sizes, reverse=True) == np.bincount(result.labels)[1:].tolist()
    assert (table["group"].is_null() == table["note"].is_not_null()).all()
    assert any("card" in group.name and "declined" in group.name for group in result.groups)
    for group in result.groups:
        own = table.filter(pl.col("group") == group.group)
        assert set(own["group_name"]) == {group.name}
        assert set(group.examples) <= set(own["row"])
        assert Counter(own["subgroup"].drop_nulls()) == {part.subgroup: part.size for part in group.subgroups}
    assert result.groups[0].subgroups
    assert result.groups[0].name in result._repr_html_()


def test_row_order_and_threads_change_nothing(feedback):
    order = np.random.default_rng(0).permutation(len(feedback))
    first, second = (
        gemsift.cluster(feedback, jobs=1),
        gemsift.cluster([feedback[row] for row in order], jobs=2),
    )
    assert first.assignments.drop("row")[order].equals(second.assignments.drop("row"))
    assert without_rows(first.groups) == without_rows(second.groups)
    assert np.array_equal(first.grouping.map.positions, second.grouping.map.positions)


@pytest.mark.parametrize(
    "retype",
    [
        str.upper,
        lambda text: text.replace(" ", "\xa0 "),
        lambda text: text.replace("'", "’"),
        lambda text: unicodedata.normalize("NFD", text),
    ],
)
def test_the_way_that_text_was_typed_changes_no_group(feedback, saved, retype):
    assert np.array_equal(gemsift.cluster(list(map(retype, feedback))).labels, saved[0].labels)


def test_other_columns_never_reach_the_fit(feedback, saved):
    frame = pd.DataFrame({"label": np.arange(len(feedback)) % 3, "text": feedback})
    assert np.array_equal(gemsift.cluster(frame).labels, saved[0].labels)


@pytest.mark.parametrize("copy", ["{text}", "{text} #{number}"])
def test_copies_count_in_sizes_but_do_not_steer(feedback, copy):
    others = feedback[:300]
    plain = gemsift.cluster(others)
    row = plain.groups[-1].examples[0] - 1
    result = gemsift.cluster(others + [copy.format(text=others[row], number=1000 + at) for at in range(500)])
    assert set(result.labels[300:]) == {result.labels[row]} == {1}
    assert result.groups[0].size > 500
    assert adjusted_rand_score(plain.labels, result.labels[:300]) > 0.97
    assert sum(example > 300 or example == row + 1 for example in result.groups[0].examples) == 1


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 30])
@pytest.mark.parametrize("encoder", ["static", "none"])
def test_tiny_inputs_get_a_result_a_report_and_a_note(documents, count, encoder, tmp_path):
    texts = random.Random(0).sample(documents(10)[0], count)
    result = gemsift.cluster(texts, encoder=encoder, output=tmp_path)
    assert result.labels.min() == 1
    assert "small sample" in (tmp_path / "report.html").read_text()
    assert np.array_equal(gemsift.assign(tmp_path, texts).labels, result.labels)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("", "no text"),
        (None, "no text"),
        (" \n", "no text"),
        ("the", "only function words"),
        ("👍", "no words"),
        ("12,345", "no words"),
        ("https://shop.example/a", "no words"),
        ("N/A", "an answer that says nothing"),
        ("No comment.", "an answer that says nothing"),
        ("I don’t know", "an answer that says nothing"),
    ],
)
def test_an_unusable_row_is_kept_with_a_note(documents, text, note):
    result = gemsift.cluster([text, *documents(5)[0]])
    assert result.assignments.row(0)[:7] == (1, None, None, None, None, None, note)
    assert result.labels[0] == 0
    assert result.grouping.run.set_aside == {note: 1}


def test_a_record_that_cannot_be_read_is_kept(tmp_path):
    (tmp_path / "in.jsonl").write_text(
        '{"text": "the red fox"}\n' * 10 + '{"text": "broken\n{"text": "a blue whale"}\n'
    )
    result = gemsift.cluster(tmp_path / "in.jsonl")
    assert (result.labels > 0).tolist() == [True] * 10 + [False, True]
    assert result.grouping.run.set_aside == {"could not be read": 1}


@pytest.mark.parametrize("k", [1, 7, 25, 150])
def test_k_gives_exactly_k_groups_with_distinct_names(feedback, k):
    result = gemsift.cluster(feedback, k=k)
    assert set(result.labels) == set(range(k + 1))
    assert len({group.name.casefold() for group in result.groups}) == k
    assert bool(result.families) == (k > 20)
    assert len(result.families) <= 20
    assert np.array_equal(result.assign(feedback).labels, result.labels)


@settings(max_examples=40)
@given(
    st.lists(
        st.text(max_size=12)
        | st.lists(st.sampled_from(["fox", "red", "the", "not", "thanks", "天", "x", "7"]), max_size=4).map(
            " ".join
        ),
        max_size=12,
    ),
    st.data(),
)
def test_any_texts_and_any_possible_k(texts, data):
    texts = [*texts, "owl"]
    encoder = data.draw(st.sampled_from(["static", "none"]))
    k = data.draw(st.integers(1, gemsift.cluster(texts, encoder=encoder).grouping.run.distinct))
    result = gemsift.cluster(texts, k=k, encoder=encoder)
    assert set(result.labels) - {0} == set(range(1, k + 1))
    assert all(group.name.strip() for group in result.groups)
    assert result.assignments["confidence"].drop_nulls().is_between(0, 1).all()
    assert np.array_equal(result.assign(texts).labels, result.labels)
    assert render_report(result.grouping).startswith("<!")


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "no records"),
        (["", "the"], {}, "no document to group"),
        (["red fox", "red fox", "owl"], {"k": 3}, r"distinct usable documents \(2\)"),
        (["owl"], {"k": 0}, "-k must be a whole number"),
        (["owl"], {"k": 1.5}, "-k must be a whole number"),
        (["owl"], {"seed": -1}, "--seed must be"),
        (["owl"], {"jobs": 0}, "--jobs must be"),
        (["owl"], {"encoder": "statik"}, "is not static, none"),
        (["owl"], {"language": "xx"}, "no word lists"),
        (["owl"], {"vectors": np.ones((2, 3))}, "one row for each of the 1 records"),
        (["owl"], {"vectors": [[np.nan]]}, "NaN or infinity in row 1"),
    ],
)
def test_mistakes_are_named(texts, options, message):
    with pytest.raises(gemsift.InputError, match=message):
        gemsift.cluster(texts, **options)


def test_thirty_thousand_documents(documents):
    texts, subjects = documents(1000, subjects=invented_subjects(30))
    result = gemsift.cluster(texts, jobs=2)
    assert adjusted_rand_score(subjects, result.labels) > 0.95
    assert 1 < len(result.families) <= 20
    assert sorted(group for family in result.families for group in family.groups) == [
        group.group for group in result.groups
    ]
    assert Counter(result.assignments["family"]) == {family.family: family.size for family in result.families}
    assert result.groups[0].size < 10_000
    assert result.grouping.run.fitted <= 20_000
    assert (
        gemsift.cluster(texts[::-1], jobs=1)
        .assignments.drop("row")
        .reverse()
        .equals(result.assignments.drop("row"))
    )


def test_shuffled_words_are_said_to_have_no_firm_groups(documents):
    words = " ".join(invented_subjects(30).values())
    result = gemsift.cluster(documents(600, subjects={"noise": words}, words=12)[0], k=20)
    assert any("no firm groups" in note for note in result.notes)


def test_a_second_language_is_grouped_by_subject_too(documents):
    german = {
        "Wetter": "Regen Sonne Wolke Sturm Schnee Nebel Hitze Frost Gewitter Wind Hagel Kälte",
        "Musik": "Geige Klavier Konzert Sänger Oper Trommel Lied Chor Flöte Melodie Takt Bühne",
    }
    texts, subjects = documents(40)
    others, more = documents(40, subjects=german)
    result = gemsift.cluster(
        texts + [text.replace("The", "Das ist der").replace(" and ", " und ") for text in others]
    )
    assert result.grouping.run.languages == ("English", "German")
    assert adjusted_rand_score(subjects + more, result.labels) == 1


def test_an_empty_text_column_beside_a_full_one(documents):
    texts, subjects = documents(10)
    result = gemsift.cluster({"extra": [None] * 40, "answer": texts}, text=["extra", "answer"])
    assert adjusted_rand_score(subjects, result.labels) == 1


def test_own_vectors_decide_the_groups(documents, tmp_path):
    texts, planted = documents(30)[0], np.arange(120) % 3
    vectors = 1e25 * (np.eye(8)[planted] + np.random.default_rng(0).normal(0, 0.1, (120, 8)))
    result = gemsift.cluster(texts, vectors=vectors, output=tmp_path)
    assert adjusted_rand_score(planted, result.labels) == 1
    assert np.array_equal(gemsift.assign(tmp_path, texts[:9], vectors=vectors[:9]).labels, result.labels[:9])
    with pytest.raises(gemsift.InputError, match="your own vectors of 8 dimensions"):
        result.assign(texts)


def test_a_list_of_file_names_is_read_but_never_by_assign(example, saved):
    assert np.array_equal(gemsift.cluster([str(example)]).labels, saved[0].labels)
    assert len(saved[0].assign([str(example)])) == 1
