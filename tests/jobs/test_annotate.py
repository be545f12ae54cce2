"""`annotate`, with its files read back by other libraries."""

import json
from importlib.util import find_spec

import conllu
import networkx
import polars as pl
import pytest
from click.testing import CliRunner

import gemsift
from gemsift.cli import app
from gemsift.describe.key_phrases import key_phrases

pytestmark = pytest.mark.skipif(
    find_spec("en_core_web_sm") is None, reason="needs spaCy's model: python -m spacy download en_core_web_sm"
)

TEXTS = [
    "Tim Cook was hired by Apple.  Cook didn't  buy\nMicrosoft.\n\nA heading",
    "",
    "Apple hired Tim Cook.",
    'France sued Microsoft over <b>"R&D"</b> \x1b[2J\x9b\ufffe = | _ # costs.',
]


@pytest.fixture(scope="module")
def annotations():
    return gemsift.annotate(TEXTS, stemmer="porter")


@pytest.fixture
def table(tmp_path):
    pl.DataFrame({"key": list("abcd"), "text": TEXTS}).write_csv(tmp_path / "in.csv")
    return tmp_path / "in.csv"


def invoke(*arguments):
    return CliRunner().invoke(app, ["annotate", *map(str, arguments)], catch_exceptions=False)


def test_a_record_for_each_row_with_offsets_into_its_text(annotations):
    assert [record["row"] for record in annotations] == [1, 2, 3, 4]
    assert annotations[1]["sentences"] == annotations[1]["entities"] == annotations[1]["key_phrases"] == []
    for text, record in zip(TEXTS, annotations, strict=True):
        tokens = [token for sentence in record["sentences"] for token in sentence["tokens"]]
        for part in (*tokens, *record["sentences"], *record["entities"]):
            assert text[part["start"] : part["end"]] == part["text"]
    assert [record["key_phrases"] for record in annotations] == key_phrases(TEXTS)
    assert [(own["text"], own["type"]) for own in annotations[2]["entities"]] == [
        ("Apple", "ORG"),
        ("Tim Cook", "PERSON"),
    ]


def test_was_has_a_lemma_and_a_stem(annotations):
    def was(result):
        return next(token for token in result[0]["sentences"][0]["tokens"] if token["text"] == "was")

    assert (was(annotations)["lemma"], was(annotations)["stem"], was(annotations)["pos"]) == (
        "be",
        "wa",
        "AUX",
    )
    assert was(gemsift.annotate(TEXTS[:1], stemmer="lemma"))["stem"] == "be"


def test_relations_give_their_sentence_and_row(annotations):
    fields = ("subject", "verb", "negated", "object", "row", "source")
    assert [tuple(map(own.get, fields)) for own in annotations[0]["relations"] if own["verb"]] == [
        ("Apple", "hire", False, "Tim Cook", 1, "Tim Cook was hired by Apple."),
        ("Tim Cook", "buy", True, "Microsoft", 1, "Cook didn't buy Microsoft."),
    ]


def test_conllu_is_valid(annotations):
    content = annotations.as_conllu().decode()
    assert all(line.count("\t") == 9 for line in content.splitlines() if line and line[0] != "#")
    assert content.endswith("\n\n")
    sentences = conllu.parse(content)
    assert [own.metadata["sent_id"] for own in sentences[:4]] == ["1-1", "1-2", "1-3", "3-1"]
    for sentence in sentences:
        assert [word["deprel"] for word in sentence if word["head"] == 0] == ["root"]
        assert sentence.to_tree().serialize().count("\t") == 9 * len(sentence)
        spelt = (word["form"] + " " * ("SpaceAfter" not in (word["misc"] or ())) for word in sentence)
        assert "".join(spelt).strip() == sentence.metadata["text"]
    assert [word["misc"].get("NER") for word in sentences[0][:3]] == ["B-PERSON", "I-PERSON", None]


def test_the_command_writes_records_and_a_graph(table, tmp_path):
    done = invoke(table, "--id", "key", "--text", "text", "--graph", tmp_path / "g.graphml")
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == list("abcd")
    assert not set(done.stdout) & {"\x1b", "\x9b"}
    graph = networkx.read_graphml(tmp_path / "g.graphml", force_multigraph=True)
    names = dict(graph.nodes(data="label"))
    edges = {(names[a], own.get("label"), names[b]): own for a, b, own in graph.edges(data=True)}
    hired = edges["Apple", "hire", "Tim Cook"]
    assert (hired["weight"], hired["row"], hired["sentence"]) == (2, 3, TEXTS[2])
    assert ("Tim Cook", "not buy", "Microsoft") in edges
    assert edges["France", None, "Microsoft"]["kind"] == "co-occurrence"
    assert '<b>"R&D"</b>' in edges["France", None, "Microsoft"]["sentence"]


def test_the_graph_does_not_depend_on_row_order(annotations):
    other = gemsift.annotate(TEXTS[::-1]).graph
    assert other.entities == annotations.graph.entities
    assert [(own.sentence, 5 - own.row) for own in other.relations] == [
        (own.sentence, own.row) for own in annotations.graph.relations
    ]


def test_only_some_parts():
    assert set(gemsift.annotate(TEXTS, only="entities")[0]) == {"row", "model", "entities"}
    assert gemsift.annotate(TEXTS, only="key_phrases", model="absent")[2]["key_phrases"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.conllu"])
def test_its_own_files_are_replaced_and_the_users_are_not(table, tmp_path, name):
    path = tmp_path / name
    for _ in range(2):
        assert invoke(table, "--text", "text", "-o", path, "--graph", tmp_path / "g").exit_code == 0
    assert path.read_text().startswith("{" if name == "a.jsonl" else "#")
    path.write_text('{"row":1,"mine":true}')
    assert invoke(table, "-o", path).exit_code == invoke(table, "--graph", path).exit_code == 2
    assert path.read_text() == '{"row":1,"mine":true}'


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--format", "xml"], "jsonl or conllu"),
        (["-o", "a.csv"], "would mislead"),
        (["-o", "a", "--graph", "a"], "same file"),
        (["--graph", "in.csv"], "overwrite the input"),
        (["--only", "verbs"], "Choose from sentences"),
        (["--only", "entities", "--format", "conllu"], "needs sentences"),
        (["--model", "xx_absent_sm"], "python -m spacy download xx_absent_sm"),
        (["--language", "th"], "no model for text in Thai"),
    ],
)
def test_mistakes(table, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    done = invoke(table, "--text", "text", *options)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
