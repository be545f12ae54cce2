"""Groups and names follow the subject, whatever else the texts share."""

import random

import pytest
from sklearn.metrics import adjusted_rand_score

import gemsift

FOOTERS = [
    "Sent from my Pineapple phone using the Postbox mail client, kindly excuse typing errors",
    "This confidential message is intended solely for the named recipient; legal privilege applies",
    "Warm wishes from the whole Northwind customer happiness crew, visit our offices anytime",
]
WRAPPERS = {
    "handles": [f"@{name} {{}}" for name in ("NorthwindAir", "contoso_help", "FabrikamCare")],
    "addresses": [
        f"{{}} https://{site}.example/support/portal/tickets?open=all" for site in ("alpha", "beta")
    ],
    "footers": [f"{{}}\n{footer}" for footer in FOOTERS],
    "short openings": ["[Helpdesk portal] {}", "Webform inquiry: {}", "Dear Northwind team, {} Kind regards"],
    "one footer": [f"{FOOTERS[1]} {{}}"],
    "some footers": ["{}", "{}", f"{{}} {FOOTERS[0]}"],
}


@pytest.mark.parametrize("kind", WRAPPERS)
def test_wrapped_texts_group_by_subject(kind, documents):
    texts, subjects = documents(60, words=4)
    generator = random.Random(0)
    result = gemsift.cluster([generator.choice(WRAPPERS[kind]).format(text) for text in texts])
    assert adjusted_rand_score(subjects, result.labels) == 1
    words = set(" ".join(texts).lower().replace(".", "").split())
    assert all(set(group.name.replace(",", "").split()) <= words for group in result.groups)


def test_new_documents_lose_their_boilerplate_too(documents):
    texts = documents(60, words=4)[0]
    result = gemsift.cluster([f"{text} {FOOTERS[row % 3]}" for row, text in enumerate(texts)])
    bare, wrapped = (result.assign([f"tomato compost {footer}"]) for footer in ("", FOOTERS[0]))
    assert wrapped["confidence"][0] == bare["confidence"][0]
    assert wrapped.labels[0] == result.labels[60]


@pytest.mark.parametrize("fillers", [0, 4])
def test_a_repeated_passage_that_is_the_subject_stays(fillers):
    passages = [
        "my card payment was declined again",
        "the parcel never arrived at home",
        "the app crashes on the login screen",
    ]
    noise = [
        "monday",
        "north",
        "blue",
        "seven",
        "tuesday",
        "window",
        "paper",
        "river",
        "quick",
        "table",
        "orange",
        "yellow",
        "pencil",
        "cloud",
    ]
    generator = random.Random(0)
    texts = [
        f"{passages[row % 3]} {' '.join(generator.sample(noise, fillers))} ticket {row}" for row in range(240)
    ]
    assert adjusted_rand_score([row % 3 for row in range(240)], gemsift.cluster(texts, k=3).labels) == 1
