"""`cluster` with a stemmer of choice, parts of speech, entities and noun phrases."""

import json
import subprocess
import sys
from importlib.util import find_spec
from itertools import product

import networkx
import pytest
from click.testing import CliRunner

import gemsift
from gemsift import storage
from gemsift.cli import app
from gemsift.errors import MissingExtraError

needs_model = pytest.mark.skipif(
    find_spec("en_core_web_sm") is None, reason="needs spaCy's model: python -m spacy download en_core_web_sm"
)

VISITS = [
    f"Angela Merkel visited New York {when} and opened the {what}."
    for when, what in product(
        ("today", "again", "briefly", "quietly"), ("museum", "school", "bridge", "park")
    )
]
DECLINES = [
    f"My credit card was {how} declined at the {where}."
    for how, where in product(("rudely", "always", "suddenly", "often"), ("shop", "hotel", "cafe", "station"))
]
TEXTS = [*VISITS, *DECLINES]


def terms(result):
    return {term for group in result.groups for term in (*group.terms, *group.frequent_terms)}


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grammar")
    options = {"pos": "noun,PROPN", "entities": True, "noun_phrases": True, "stemmer": "lemma"}
    return gemsift.cluster([*TEXTS, "Hurry quickly!"], k=2, output=folder, **options), folder, options


def test_a_model_remembers_its_stemmer(tmp_path):
    texts = ["mouse trap", "mouse hole", "goose pond", "goose egg"]
    result = gemsift.cluster(texts, k=2, stemmer="Lemma", encoder="none", output=tmp_path)
    assert gemsift.assign(tmp_path, ["mice", "geese"]).labels.tolist() == result.labels[[0, 2]].tolist()


@needs_model
def test_only_the_chosen_parts_of_speech_are_terms():
    assert terms(gemsift.cluster(TEXTS, k=2, pos=["verb"])) == {"visited", "opened", "declined"}


@needs_model
def test_an_entity_is_one_term(everything):
    result = everything[0]
    assert {"Angela Merkel", "New York", "card"} <= terms(result)
    assert not {"Angela", "York", "visited"} & terms(result)
    assert result.labels[-1] == 0


@needs_model
def test_noun_phrases_change_the_names_alone():
    plain, named = (gemsift.cluster(TEXTS, k=2, noun_phrases=flag) for flag in (False, True))
    assert (plain.labels == named.labels).all()
    declines = plain.labels[-1] - 1
    assert "declined" in plain.groups[declines].name
    assert named.groups[declines].name == "credit card"


@needs_model
def test_a_group_without_noun_phrases_still_has_a_name():
    result = gemsift.cluster(["And then it crashed.", "Well, it crashed again."], k=1, noun_phrases=True)
    assert result.groups[0].name == "crashed"


@needs_model
def test_entities_reach_the_groups_the_report_and_the_graph(everything):
    result, folder, _ = everything
    visits = json.loads((folder / "groups.json").read_text())["groups"][result.labels[0] - 1]
    assert {"name": "Angela Merkel", "type": "PERSON", "documents": 16} in visits["entities"]
    graph = networkx.read_graphml(folder / "relations.graphml", force_multigraph=True)
    [edge] = [own for *_, own in graph.edges(data=True) if own.get("label") == "visit"]
    assert (edge["weight"], edge["sentence"]) == (16, TEXTS[edge["row"] - 1])
    assert edge["sentence"] in (folder / "report.html").read_text().partition('id="relations"')[2]


@needs_model
def test_assign_and_another_row_order_give_the_same_groups(everything):
    result, folder, options = everything
    texts = [*TEXTS, "Hurry quickly!"]
    assigned = gemsift.assign(folder, texts)
    assert (assigned.labels == result.labels).all()
    assert assigned["confidence"].equals(result.assignments["confidence"])
    again = gemsift.cluster(texts[::-1], k=2, jobs=1, **options)
    assert (again.labels[::-1] == result.labels).all()
    assert [(own.name, own.entities) for own in again.groups] == [
        (own.name, own.entities) for own in result.groups
    ]


@needs_model
def test_a_later_run_without_entities_removes_the_graph(everything, tmp_path):
    everything[0].save(tmp_path)
    gemsift.cluster(TEXTS, output=tmp_path)
    assert not (tmp_path / "relations.graphml").exists()
    assert "entities" not in (tmp_path / "groups.json").read_text()


@needs_model
def test_a_signature_names_no_entities(documents):
    texts = [f"{text}\n\nKind regards from John Smith of Microsoft." for text in documents(15, words=9)[0]]
    names = {entity.name for entity in gemsift.cluster(texts, entities=True).grouping.graph.entities}
    assert not names & {"John Smith", "Microsoft"}


@needs_model
@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"version": "0.1"}, gemsift.InputError, "fitted with en_core_web_sm 0.1"),
        ({"model": "this"}, MissingExtraError, "not installed"),
        ({"pos": ["THING"]}, gemsift.ModelFileError, "damaged"),
    ],
)
def test_a_saved_model_needs_its_own_spacy_model(everything, tmp_path, change, error, message):
    old = storage.unpack(everything[1] / "model.gemsift")
    new = old | storage.Contents({"grammar": old.manifest["grammar"] | change}, {})
    (tmp_path / "model.gemsift").write_bytes(storage.pack(new))
    with pytest.raises(error, match=message):
        gemsift.assign(tmp_path, TEXTS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--pos", "nouns"], "Choose from noun, propn"),
        (["--model", "en_core_web_sm"], "--model serves"),
        (["--stemmer", "lancaster"], "Choose from snowball"),
        (["--stemmer", "porter", "--language", "de"], "cannot read text in German"),
        (["--entities", "--model", "xx_absent_sm"], "spacy download xx_absent_sm"),
        (["--entities", "--use", "rating"], "need a column of text"),
    ],
)
def test_mistakes(example, tmp_path, options, message):
    done = CliRunner().invoke(app, ["cluster", str(example), "-o", str(tmp_path), *options])
    assert done.exit_code == 2
    assert message in done.stderr


def test_neither_spacy_nor_the_dictionaries_load_unasked(example):
    code = (
        "import sys, gemsift; gemsift.cluster(sys.argv[1]); print(*{'spacy', 'simplemma'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code, example], text=True) == "\n"
