"""The static vectors, and transformers: a tiny one made here, and a real one if the hub can be reached."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file
from scipy.sparse import csr_matrix
from sklearn.metrics import adjusted_rand_score

import gemsift
from gemsift.compute.arrays import unit_rows
from gemsift.features.static import static_vectors
from gemsift.features.transformer import load_transformer

WORDS = ["[UNK]", "invoice", "refund", "tomato", "soil", "goal", "doctor"]


def make_encoder(folder, seed=0):
    """A model whose states are rows of a table, which is returned."""
    folder.mkdir(exist_ok=True)
    table = np.random.default_rng(seed).normal(size=(len(WORDS), 8)).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "length"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["batch", "length", 8])],
        [numpy_helper.from_array(table, "table")],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]),
        folder / "model.onnx",
    )
    model = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    tokenizer = dict.fromkeys(["truncation", "padding", "normalizer", "post_processor", "decoder"]) | {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": model | {"vocab": {word: at for at, word in enumerate(WORDS)}},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    load_transformer.cache_clear()
    return table


def test_static_vectors_are_weighted_sums_of_the_wheels_rows():
    wheel = Path(find_spec("wordllama").origin).parent
    table = load_file(wheel / "weights/l2_supercat_256.safetensors")["embedding.weight"].astype(float)
    pieces = json.loads((wheel / "tokenizers/l2_supercat_tokenizer_config.json").read_bytes())["model"][
        "vocab"
    ]
    found = static_vectors(csr_matrix(np.float32([[2, 1], [0, 0]])), ["house", "water"])
    np.testing.assert_allclose(found[0], 2 * table[pieces["▁house"]] + table[pieces["▁water"]], atol=1e-4)
    assert not found[1].any()


def test_static_vectors_group_texts_that_share_no_word():
    texts = [
        "dog puppy",
        "cat kitten",
        "horse pony",
        "rabbit hamster",
        "bank loan",
        "money debt",
        "credit mortgage",
        "cash payment",
    ]
    assert adjusted_rand_score([0] * 4 + [1] * 4, gemsift.cluster(texts, k=2).labels) == 1


def test_a_folder_encoder_gives_the_mean_of_its_states(tmp_path):
    table = make_encoder(tmp_path)
    found = load_transformer(str(tmp_path))(["invoice refund soil", "goal", "", "tomato doctor goal"])
    np.testing.assert_allclose(
        found, [table[[1, 2, 4]].mean(0), table[5], np.zeros(8), table[[3, 6, 5]].mean(0)], atol=1e-6
    )


def test_a_model_notices_that_its_encoder_has_changed(tmp_path, documents):
    texts = [*documents(10)[0], "", "@someone"]
    make_encoder(tmp_path / "encoder")
    result = gemsift.cluster(texts, encoder=tmp_path / "encoder", output=tmp_path / "out")
    assert np.array_equal(gemsift.assign(tmp_path / "out", texts).labels, result.labels)
    assert str(tmp_path) not in (tmp_path / "out/report.html").read_text()
    make_encoder(tmp_path / "encoder", seed=1)
    with pytest.raises(gemsift.InputError, match="has changed"):
        gemsift.assign(tmp_path / "out", texts)


def test_a_broken_encoder_is_a_clear_error(tmp_path):
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(gemsift.InputError, match="not a usable sentence encoder"):
        gemsift.cluster(["red fox"], encoder=tmp_path)


def test_a_missing_extra_is_named():
    code = "import sys, gemsift as g; sys.modules['huggingface_hub'] = None; g.cluster(['ox'], encoder='a/b')"
    assert (
        "gemsift[transformers]"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


def test_a_hub_encoder(documents, tmp_path):
    name = "Xenova/all-MiniLM-L6-v2"
    try:
        encode = load_transformer(name)
    except gemsift.InputError as error:
        if "could not be fetched" not in str(error):
            raise
        pytest.skip("the Hugging Face hub cannot be reached")
    sentences = [
        "My card was declined.",
        "The payment did not go through.",
        "Tomatoes need sun.",
        "long " * 2000,
    ]
    vectors = encode(sentences)
    cosines = unit_rows(vectors) @ unit_rows(vectors)[0]
    assert cosines[1] > cosines[2] + 0.3
    np.testing.assert_allclose(encode(sentences[2:3])[0], vectors[2], atol=1e-6)
    texts, subjects = documents(25)
    result = gemsift.cluster(texts, encoder=name, output=tmp_path)
    assert adjusted_rand_score(subjects, result.labels) == 1
    assert np.array_equal(gemsift.load(tmp_path).assign(texts).labels, result.labels)


def test_a_classifier_can_be_trained_with_a_transformer(documents, tmp_path):
    (texts, subjects), folder = documents(10), tmp_path / "encoder"
    make_encoder(folder)
    data, path = {"text": texts, "label": subjects}, tmp_path / "model"
    gemsift.train(data, text="text", label="label", encoder=folder, output=path)
    assert gemsift.assign(path, texts)["group_name"].to_list() == subjects
