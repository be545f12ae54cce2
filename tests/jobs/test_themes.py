"""Picking rows, grouping by sentence, and the words that only name the subject."""

import random

import numpy as np
import polars as pl
import pytest

import gemsift
from gemsift.errors import InputError


@pytest.fixture(scope="module")
def reviews(documents):
    """Records of two sentences on any subjects, and the subjects of each."""
    texts, subjects = documents(80)
    order = random.Random(0).sample(range(320), 320)
    pairs = list(zip(order[::2], order[1::2], strict=True))
    table = pl.DataFrame({"text": [f"{texts[a]} {texts[b]}" for a, b in pairs], "stars": [1, 5] * 80})
    return table, [(subjects[a], subjects[b]) for a, b in pairs]


@pytest.fixture(scope="module")
def themes(reviews):
    return gemsift.cluster(reviews[0], unit="sentence", k=4)


def test_a_record_counts_once_in_each_of_its_themes(reviews, themes):
    subjects = [subject for pair in reviews[1] for subject in pair]
    group_of = dict(zip(subjects, themes.sentences["group"], strict=True))
    assert themes.sentences["group"].to_list() == [group_of[subject] for subject in subjects]
    for subject, group in group_of.items():
        assert themes.groups[group - 1].size == sum(subject in pair for pair in reviews[1])
    for pair, (main, others) in zip(
        reviews[1], themes.assignments.select("group", "other_groups").rows(), strict=True
    ):
        assert sorted([main, *map(int, others.split("; ") if others else ())]) == sorted(
            {group_of[own] for own in pair}
        )
    for group in themes.groups:
        for quote in group.quotes:
            assert themes.sentences.filter(row=quote.row, sentence=quote.sentence).select(
                "text", "group"
            ).row(0) == (quote.text, group.group)
        assert all(own.text in reviews[0]["text"][own.row - 1] for own in group.summary)


def test_sentences_are_saved_and_assigned_and_order_changes_nothing(reviews, themes, tmp_path):
    themes.save(tmp_path)
    assert pl.read_csv(tmp_path / "sentences.csv").height == 320
    assert gemsift.assign(tmp_path, reviews[0]).assignments.equals(themes.assignments)
    backward = gemsift.cluster(reviews[0].reverse(), unit="sentence", k=4, jobs=1)
    assert backward.assignments.drop("row").reverse().equals(themes.assignments.drop("row"))
    gemsift.cluster(reviews[0], output=tmp_path)
    assert not (tmp_path / "sentences.csv").exists()


def test_a_sentence_or_a_whole_record_can_be_moved(reviews, themes):
    row = themes.assignments["other_groups"].is_not_null().arg_max() + 1
    target = next(
        own.name for own in themes.groups if own.name not in themes.sentences.filter(row=row)["group_name"]
    )
    assert (themes.move(f"{row}:2", target).sentences.filter(row=row)["group_name"] == target).to_list() == [
        False,
        True,
    ]
    assert themes.move(row, target).assignments.select("group_name", "other_groups").row(row - 1) == (
        target,
        None,
    )


def test_a_guide_remembers_the_rows_and_the_unit(example, tmp_path):
    first = gemsift.cluster(example, where="rating <= 2", unit="sentence", output=tmp_path)
    low = pl.read_csv(example)["rating"].fill_null(5) <= 2
    assert first.assignments.filter(~low)["note"].unique().to_list() == ["left out by --where"]
    assert not first.labels[~low].any()
    assert "fits no theme" in first.sentences["note"]
    again = gemsift.cluster(example, guide=tmp_path)
    assert again.sentences["group_name"].equals(first.sentences["group_name"])
    assert gemsift.cluster(example, guide=tmp_path, where="").labels[~low].any()


def test_where_groups_as_if_the_other_rows_were_not_there(example):
    table = pl.read_csv(example)
    picked, alone = gemsift.cluster(table, where="plan = free"), gemsift.cluster(table.filter(plan="Free"))
    assert picked.assignments.filter(plan="Free")["group_name"].equals(alone.assignments["group_name"])


@pytest.mark.parametrize(
    "texts", [["One sentence only."], ["", "Red apples. Green pears.", "the"], ["a b c d"] * 3]
)
def test_tiny_inputs_have_themes(texts, tmp_path):
    result = gemsift.cluster(texts, unit="sentence", output=tmp_path)
    assert len(result.labels) == len(texts)
    assert result.labels.any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "rating > 9"}, "no row meets"),
        ({"unit": "word"}, "document or sentence"),
        ({"unit": "sentence", "use": "plan"}, "groups text alone"),
    ],
)
def test_mistakes(example, options, message):
    with pytest.raises(InputError, match=message):
        gemsift.cluster(example, **options)


def test_a_product_name_neither_makes_nor_names_a_group(example, tmp_path):
    generator, texts = random.Random(0), pl.read_csv(example)["text"].drop_nulls().to_list()
    named = [f"{text} {generator.choice(['My Zorblax Mini.', 'The Zorblax.', '', ''])}" for text in texts]
    result = gemsift.cluster([*named, "the Zorblax"])
    assert not any(
        word in str((own.name, own.terms)) for own in result.groups for word in ("Zorblax", "Mini")
    )
    assert result.assignments["note"][-1] == "only ignored words, such as the product's name"
    assert any('"mini", "zorblax"' in note for note in result.notes)
    (tmp_path / "guide.toml").write_text('keep_words = ["Zorblax"]')
    assert gemsift.cluster([*named, "the Zorblax"], guide=tmp_path).labels[-1]


def test_a_name_that_goes_with_a_subject_still_names_it(documents):
    texts, subjects = documents(50)
    named = [
        text.replace(" and ", " and Wembley ") if own == "football" else text
        for text, own in zip(texts, subjects, strict=True)
    ]
    result = gemsift.cluster(named)
    assert (
        "Wembley"
        in result.groups[result.labels[np.flatnonzero(np.array(subjects) == "football")[0]] - 1].terms
    )


def test_the_other_columns_describe_the_groups_unasked(documents):
    texts, subjects = documents(60)
    generator = np.random.default_rng(0)
    plans = [
        generator.choice(["Free", "Paid"], p=[0.9, 0.1] if own == "money" else [0.3, 0.7]) for own in subjects
    ]
    result = gemsift.cluster({"text": texts, "plan": plans, "coin": generator.choice(["a", "b"], 240)})
    assert (result.contrasts.findings[0].column, result.contrasts.findings[0].group) == (
        "plan",
        result.labels[0],
    )
    assert {own.column for own in result.contrasts.findings} == {"plan"}
