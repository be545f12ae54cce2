"""Hub classifiers, through a tiny ONNX model whose logits are the mean of rows of a table."""

import json
import sys

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from scipy.special import softmax

import gemsift
from gemsift.errors import MissingExtraError
from gemsift.features.hub_classifier import load_classifier
from gemsift.features.hub_labels import label_values

WORDS = ["[UNK]", "[CLS]", "[SEP]", "a", "good", "bad", "lamp", "gut"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 3)).astype(np.float32)


def make_classifier(folder, labels=("positive", "negative", "neutral"), card="language: en", **config):
    folder.mkdir(exist_ok=True)
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["table", "input_ids"], ["states"]),
            helper.make_node("ReduceMean", ["states"], ["logits"], axes=[1], keepdims=0),
        ],
        "mean",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "length"])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", 3])],
        [numpy_helper.from_array(TABLE, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, folder / "model.onnx")
    pieces = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    tokenizer = dict.fromkeys(["truncation", "padding", "normalizer", "decoder"]) | {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": pieces | {"max_input_chars_per_word": 100, "vocab": {w: at for at, w in enumerate(WORDS)}},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps({"id2label": dict(enumerate(labels)), **config}))
    (folder / "README.md").write_text(f"---\n{card}\n---\n")
    load_classifier.cache_clear()
    return str(folder)


def expected(*ids):
    return softmax(TABLE[[1, *ids, 2]].mean(axis=0)) @ [1, -1, 0]


def test_a_score_is_the_expected_value_of_the_labels_whatever_the_batch(tmp_path):
    classifier = load_classifier(make_classifier(tmp_path))
    texts = ["good lamp", "bad", "bad lamp", "good lamp", "\ud800"]
    scores = classifier.score(texts)
    np.testing.assert_allclose(scores[:3], [expected(4, 6), expected(5), expected(5, 6)], atol=1e-6)
    np.testing.assert_array_equal(scores, [classifier.score([text])[0] for text in texts])
    assert np.isnan(classifier.score([" "])).all()


def test_a_long_text_is_read_to_its_end_in_windows(tmp_path):
    classifier = load_classifier(make_classifier(tmp_path, max_position_embeddings=8))
    found = classifier.score(["good good good lamp lamp lamp bad bad bad"])
    assert found[0] == pytest.approx(np.mean([expected(at, at, at) for at in (4, 6, 5)]), abs=1e-6)


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        (["NEGATIVE", "POSITIVE"], [-1, 1]),
        (["POS", "NEU", "NEG"], [1, 0, -1]),
        (["LABEL_0", "LABEL_1", "LABEL_2"], [-1, 0, 1]),
        (["1 star", "2 stars", "3 stars", "4 stars", "5 stars"], [-1, -0.5, 0, 0.5, 1]),
        (["Very Negative", "Negative", "Neutral", "Positive", "very_positive"], [-1, -0.5, 0, 0.5, 1]),
    ],
)
def test_labels_become_a_scale(labels, values):
    assert label_values(labels).tolist() == values


@pytest.mark.parametrize(
    "labels",
    [[], ["LABEL_0"], [f"LABEL_{at}" for at in range(4)], ["joy", "anger"], ["neutral", "positive"]],
)
def test_other_labels_make_no_scale(labels):
    assert label_values(labels) is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": ["contradiction", "neutral", "entailment"]}, "labels .contradiction, neutral"),
        ({"architectures": ["BertForMaskedLM"]}, "BertForMaskedLM"),
        ({"labels": ["negative", "positive"]}, "for 2 labels"),
    ],
)
def test_a_model_that_is_not_for_sentiment_is_refused(tmp_path, options, message):
    with pytest.raises(gemsift.InputError, match=message):
        gemsift.sentiment(["good"], model=make_classifier(tmp_path, **options))


@pytest.mark.parametrize("file", ["model.onnx", "config.json", "tokenizer.json"])
def test_a_damaged_model_is_a_clear_error(tmp_path, file):
    make_classifier(tmp_path)
    (tmp_path / file).write_text("damaged")
    with pytest.raises(gemsift.InputError, match="not a usable sentiment classifier"):
        gemsift.sentiment(["good"], model=tmp_path)


def test_the_packages_for_a_model_without_onnx_are_named(tmp_path, monkeypatch):
    make_classifier(tmp_path)
    (tmp_path / "model.onnx").unlink()
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match="Install transformers and torch"):
        gemsift.sentiment(["good"], model=tmp_path)


@pytest.mark.parametrize(
    ("card", "scored"),
    [
        ("language: en", [True, False]),
        ("language: [German, no]", [False, True]),
        ("language: [multilingual, en]", [True, True]),
        ("license: mit", [True, True]),
    ],
)
def test_only_the_languages_of_the_card_are_scored(tmp_path, card, scored):
    texts = ["It is a good lamp for the desk", "Das ist nicht gut und auch nicht neu", ""]
    result = gemsift.sentiment(texts, model=make_classifier(tmp_path, card=card))
    assert result["sentiment"].is_not_null().to_list() == [*scored, False]
    assert result["sentiment_note"].is_null().to_list() == [*scored, False]


def test_unnamed_labels_come_with_a_note(tmp_path):
    model = make_classifier(tmp_path, labels=["LABEL_0", "LABEL_1", "LABEL_2"])
    assert any(
        "LABEL_0 as the most negative" in note for note in gemsift.sentiment(["good"], model=model).notes
    )
