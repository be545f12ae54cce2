import random

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

import gemsift
from gemsift.compute.arrays import unit_rows
from gemsift.describe.examples import quote, typical_documents
from gemsift.describe.names import distinct_names
from gemsift.describe.terms import top_terms
from gemsift.results.grouping import Quote


def names_of(*subjects, endings):
    texts = [subject.format(ending) for subject in subjects for ending in endings]
    return {group.name for group in gemsift.cluster(texts, k=len(subjects)).groups}


def test_names_are_phrases_as_people_write_them():
    endings = [
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
        "january",
        "february",
        "march",
        "april",
        "june",
    ]
    subjects = [
        "My card payment was declined, {}",
        "The WiFi is not working, {}",
        "I sent proof of identity, {}",
        "Automatic top up, {}",
    ]
    assert names_of(*subjects, endings=endings) == {
        "card payment declined",
        "WiFi not working",
        "sent proof of identity",
        "Automatic top up",
    }


def test_names_in_a_script_without_spaces_are_whole_words():
    endings = ["北京", "上海", "广州", "深圳", "天津", "南京", "杭州", "武汉", "成都", "重庆"]
    assert names_of("股票市场，{}", "足球比赛，{}", endings=endings) == {"股票市场", "足球比赛"}


def test_names_drop_elided_articles():
    days = ["lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche"]
    result = gemsift.cluster([f"C'est l'imprimante, le {day}" for day in days], k=1)
    assert result.groups[0].name == result.groups[0].terms[0] == "imprimante"


def test_groups_of_fillers_and_of_equal_words_still_get_distinct_names():
    names = [
        group.name
        for group in gemsift.cluster(["thanks a lot", "red fox", "fox red", "Red fox!"], k=4).groups
    ]
    assert len({name.casefold() for name in names}) == 4
    assert all(names)
    assert distinct_names(["a", "A", "a (2)"]) == ["a", "A (2)", "a (2) (2)"]


def test_the_examples_names_and_terms_are_its_own_words(saved, example):
    text = example.read_text().lower()
    for group in saved[0].groups:
        assert len(group.name.split()) <= 8
        for word in [*group.name.replace(",", "").split(), *group.terms, *group.frequent_terms]:
            assert any(f"{word.lower()}{end}" in text for end in ' .,\n"')


def test_terms_by_hand():
    presence = sparse.csr_matrix(
        np.float32([[1, 1, 0, 0]] * 3 + [[1, 0, 0, 1]] + [[1, 0, 1, 0]] * 4 + [[0, 1, 0, 0]])
    )
    first, second = top_terms(presence, np.array([0] * 4 + [1] * 4 + [-1]), np.zeros(2, int))
    assert (first.distinguishing.tolist(), first.frequent.tolist()) == ([1, 3], [0, 1, 3])
    assert (second.distinguishing.tolist(), second.precisions) == ([2], {0: 0.5, 2: 1.0})


def test_the_first_example_is_the_medoid_and_its_twin_is_passed_over():
    vectors = unit_rows(np.random.default_rng(0).normal(0.3, 1, (50, 20)))
    vectors = np.vstack([vectors, vectors])
    chosen = typical_documents(vectors, np.arange(100), 4)
    assert chosen[0] % 50 == cdist(vectors, vectors, "cosine").sum(axis=1).argmin() % 50
    assert len({row % 50 for row in chosen}) == 4


@pytest.mark.parametrize(
    ("text", "title", "expected"),
    [
        (
            "Rates rise again\n\nThe bank raised its rate today.",
            None,
            ("Rates rise again", "The bank raised its rate today."),
        ),
        (
            "Dear support team,\n\nMy parcel is late again today.",
            None,
            (None, "Dear support team, My parcel is late again today."),
        ),
        (
            "this line was wrapped by a mail\nclient and it carries on below it",
            None,
            (None, "this line was wrapped by a mail client and it carries on below it"),
        ),
        ("Late parcel\n\nIt came<br>today", "Late parcel", ("Late parcel", "It came today")),
        ("word " * 200, None, (None, "word " * 83 + "word…")),
    ],
)
def test_quotes(text, title, expected):
    assert quote(text, title) == Quote(*expected)


def test_a_title_column_heads_the_quotes(documents):
    texts = documents(10)[0]
    result = gemsift.cluster({"title": [f"Note {row}" for row in range(1, 41)], "body": texts})
    for group in result.groups:
        assert list(group.quotes) == [Quote(f"Note {row}", texts[row - 1], row) for row in group.examples]


def test_the_map_keeps_groups_together_and_labels_them_in_place(documents):
    texts = documents(100)[0]
    random.Random(0).shuffle(texts)
    result = gemsift.cluster(texts)
    drawn = result.grouping.map
    nearest = KNeighborsClassifier().fit(drawn.positions, result.labels[drawn.rows - 1])
    assert nearest.score(drawn.positions, result.labels[drawn.rows - 1]) > 0.98
    assert nearest.predict(drawn.anchors).tolist() == [1, 2, 3, 4]
    assert 0 <= drawn.positions.min() < drawn.positions.max() <= 1
