"""`train`, and `assign` with what it saves. The texts are drawn from model-written lists of words."""

import io
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import gemsift
from gemsift import storage
from gemsift.classification.views import NEARNESS
from gemsift.cli import app
from gemsift.errors import InputError, ModelFileError
from gemsift.jobs.training import steps

TOPICS = {
    "billing": "invoice refund charged payment price receipt",
    "delivery": "parcel courier late tracking package arrived",
    "login": "password locked reset account email code",
}
FILLER = "the my is was please help today again still not very really about after order team week why"


def tickets(count, seed=0, noise=0.0):
    """With `noise`, that share of the topical words comes from any topic."""
    generator, names = np.random.default_rng(seed), list(TOPICS)
    labels = generator.choice(names, count, p=[0.5, 0.3, 0.2]).tolist()

    def text(label):
        topics = [generator.choice(names) if generator.random() < noise else label for _ in range(3)]
        words = [generator.choice(TOPICS[topic].split()) for topic in topics]
        return " ".join(generator.permutation([*words, *generator.choice(FILLER.split(), 6)]))

    return pl.DataFrame({"text": [text(label) for label in labels], "team": labels})


def customers(count, seed=0):
    """The class is whether a point lies inside a circle. A tenth of the plans and dates are missing."""
    generator = np.random.default_rng(seed)
    x, y = generator.normal(size=(2, count))
    plans = generator.choice(["free", "pro", "team", ""], count, p=[0.3, 0.3, 0.3, 0.1])
    days = [f"2024-03-{day:02}" if day < 29 else None for day in generator.integers(1, 32, count)]
    inside = np.where(x**2 + y**2 < 1.2, "near", "far")
    return pl.DataFrame({"x": x, "y": 1e6 * y, "plan": plans, "joined": days, "place": inside})


def noted(trained, words):
    return any(words in note for note in trained.notes)


def right(assigned, column):
    return (assigned["group_name"] == assigned[column]).to_numpy()


@pytest.fixture(scope="module")
def trained():
    return gemsift.train(tickets(300), label="team")


@pytest.fixture(scope="module")
def mixed():
    """The class needs both the text and a column."""

    def table(count, seed):
        rows, spend = tickets(count, seed), np.random.default_rng(seed + 9).uniform(0, 100, count)
        tier = pl.Series(np.where(spend > 50, " gold", " plain"))
        return rows.with_columns(spend=spend, plan=customers(count, seed)["plan"], team=rows["team"] + tier)

    return gemsift.train(table(600, 0), label="team", text="text", use=["spend", "plan"]), table(200, 1)


def test_it_learns_text_and_numbers_the_classes_by_size(trained):
    assert trained.model.names == {1: "billing", 2: "delivery", 3: "login"}
    assert 50 <= trained.assessment.rows <= 60
    assert trained.assessment.interval[0] < trained.assessment.accuracy == 1
    assert {own.method for own in trained.candidates} == {"naive-bayes", "centroid", "linear", "blend"}
    assert all(set(own.terms[:4]) <= set(TOPICS[own.name].split()) for own in trained.classes)
    assigned = trained.assign(["I forgot my password", "where is the parcel?"])
    assert assigned.assignments.columns[:7] == [
        "row",
        "group",
        "group_name",
        "family",
        "subgroup",
        "confidence",
        "note",
    ]
    assert assigned["group_name"].to_list() == ["login", "delivery"]
    assert assigned.labels.tolist() == [3, 2]
    assert "billing" in trained._repr_html_()
    assert "100.0%" in repr(trained)


def test_a_table_with_gaps_and_a_curved_border():
    model, new = gemsift.train(customers(800), label="place"), customers(400, 1)
    assert right(model.assign(new), "place").mean() > 0.9
    odd = pl.DataFrame(
        {"x": ["0", "lots", None], "y": [0.0, 9e6, None], "plan": ["new", "pro", None], "joined": [None] * 3}
    )
    assigned = model.assign(odd)
    assert assigned["group_name"].to_list()[:2] == ["near", "far"]
    assert assigned["note"].to_list()[:2] == ["plan was not understood", "x was not understood"]
    assert assigned["note"][2].startswith("nothing to go by")
    with pytest.raises(InputError, match='classifies by "y"'):
        model.assign(new.drop("y"))


def test_huge_values_do_not_overflow(tmp_path):
    rows = customers(200).select("x", "y", "place")
    huge = rows.with_columns(pl.col("x") * 1e200)
    gemsift.train(huge, label="place", output=tmp_path / "m")
    assert right(gemsift.assign(tmp_path / "m", huge), "place").mean() > 0.9


def test_text_and_columns_together(mixed):
    model, new = mixed
    assert right(model.assign(new), "team").mean() > 0.92
    assert "high spend" in next(own for own in model.classes if own.name == "login gold").terms
    reasons = model.model.explain(new.head(20)).filter(kind="column", feature="spend")
    assert reasons.height == 20
    assert reasons["weight"].median() > 0


def test_confidences_come_true_and_the_interval_holds_the_accuracy():
    model = gemsift.train(tickets(2500, noise=0.6), label="team", encoder="none")
    assigned = model.assign(tickets(4000, 1, noise=0.6))
    hits, confidences = right(assigned, "team"), assigned["confidence"].to_numpy()
    assert np.ptp(confidences) > 0.5
    fifths = np.array_split(np.argsort(confidences), 5)
    assert np.mean([abs(hits[rows].mean() - confidences[rows].mean()) for rows in fifths]) < 0.03
    assert model.assessment.interval[0] < hits.mean() < model.assessment.interval[1]


@pytest.mark.parametrize("compare", ["cross-validation", "bootstrap"])
def test_near_copies_of_randomly_labelled_texts_do_not_pass_for_skill(compare):
    rows = tickets(300).with_columns(team=pl.Series(np.random.default_rng(5).choice(["a", "b"], 300)))
    copies = [rows.with_columns(pl.col("text").str.to_uppercase() + mark) for mark in ("!", " ?", "...")]
    model = gemsift.train(pl.concat([rows, *copies]), label="team", compare=compare, encoder="none")
    assert model.training.comparison == compare
    assert noted(model, "900 copies")
    assert noted(model, "not clearly more")
    assert max(own.accuracy for own in model.candidates) < 0.65
    assert model.assessment.accuracy < 0.7
    assert np.diff(model.assessment.interval) > 0.2


def test_equal_rows_of_a_table_are_copies_unless_chance_would_repeat_them():
    rows = customers(100).select("x", "plan", "place")
    copied = gemsift.train(pl.concat([rows] * 10), label="place")
    assert noted(copied, "900 copies")
    coarse = gemsift.train(rows.with_columns(pl.col("x").abs() > 1), label="place")
    assert coarse.assessment.rows >= 18


def test_the_model_depends_on_neither_row_order_nor_threads(tmp_path):
    for name, rows, label in [
        ("text", tickets(200, noise=0.5), "team"),
        ("table", customers(200), "place"),
        ("coarse", customers(200).select("plan", "place"), "place"),
    ]:
        gemsift.train(rows, label=label, output=tmp_path / f"{name}1", jobs=1)
        gemsift.train(
            rows.sample(fraction=1, shuffle=True, seed=3), label=label, output=tmp_path / f"{name}2", jobs=2
        )
        assert (tmp_path / f"{name}1").read_bytes() == (tmp_path / f"{name}2").read_bytes()


def test_a_saved_model_gives_each_record_the_same_result_in_any_batch(mixed, tmp_path):
    model, new = mixed
    model.save(tmp_path)
    loaded = gemsift.load(tmp_path)
    whole = model.model.probabilities(new)
    assert loaded.probabilities(new).equals(whole)
    assert np.allclose(whole.sum_horizontal(), 1)
    assert pl.concat(loaded.probabilities(new.slice(row, 1)) for row in range(8)).equals(whole.head(8))


def test_a_text_that_says_nothing_gets_the_largest_class_at_its_share(trained):
    assigned = trained.assign(["", "👍", "zyxw qqq"], evidence=True)
    assert assigned["group_name"].to_list()[:2] == ["billing"] * 2
    assert assigned["confidence"][0] == pytest.approx(trained.classes[0].size / 300, abs=0.001)
    assert [note[:7] for note in assigned["note"]] == ["nothing", "nothing", "no word"]
    assert trained.assign([""], evidence=True)["evidence"].to_list() == [None]


def test_the_evidence_adds_up_to_the_odds(trained):
    predictor, texts = trained.model.saved.predictor, ["please refund the invoice", "late parcel, reset"]
    scores = np.sort(predictor.scores(predictor.reader.read(texts, np.zeros((2, 0))), np.arange(2)))
    totals = trained.model.explain(texts).group_by("row", maintain_order=True).agg(pl.sum("weight"))
    assert np.allclose(totals["weight"], scores[:, -1] - scores[:, :-1].mean(axis=1), atol=1e-3)
    assert trained.assign(texts, evidence=True)["evidence"][0].split("; ")[0] in ("refund", "invoice")


def test_untidy_labels_are_handled_and_reported():
    rows = tickets(400).with_row_index("key")
    teams, texts = rows["team"].to_list(), rows["text"].to_list()
    teams[0], teams[1], teams[2], teams[3] = "", None, "n/a", "legal"
    teams[4], texts[5] = f" {teams[4].upper()} ", " "
    teams[6], teams[7] = ("login" if teams[row] != "login" else "billing" for row in (6, 7))
    texts[8], teams[8] = texts[9].title() + "!", "login" if teams[9] != "login" else "billing"
    model = gemsift.train(
        rows.with_columns(team=pl.Series(teams), text=pl.Series(texts)), label="team", id="key"
    )
    assert [own.name for own in model.classes] == [*TOPICS, "legal"]
    assert model.classes[3].recall is None
    for words in (
        "3 rows with no label",
        "Merged labels",
        "1 labelled row with nothing",
        '"legal"',
        "rows 9 and 10",
    ):
        assert noted(model, words)
    assert {own.row for own in model.suspects} == {7, 8, 9}
    assert all(own.id == str(own.row - 1) for own in model.suspects)


def test_a_column_that_gives_the_label_away():
    rows = customers(200).with_columns(code=pl.col("place").replace({"near": "N1", "far": "F2"}))
    model = gemsift.train(rows, label="place")
    assert noted(model, 'Left out "code"')
    assert "code" not in model.training.table_columns
    assert noted(gemsift.train(rows, label="place", use=["x", "code"]), 'read off "code"')
    closed = rows.drop("code").with_columns(closed=pl.when(pl.col("place") == "far").then(pl.col("x") + 9))
    assert noted(gemsift.train(closed, label="place"), 'read off "closed"')


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        (["good fun", "bad mess"] * 10, {}),
        (["good fun", "bad mess", "good film", "bad film"], {}),
        (["good fun", "bad mess", "good film"], {"compare": "bootstrap"}),
        (["今天天气很好", "这个产品太差", "今天很好", "产品很差"], {"stemmer": "none"}),
    ],
)
def test_a_handful_of_rows_gives_a_model_and_a_report_but_no_assessment(texts, options, tmp_path):
    labels = (["up", "down"] * 10)[: len(texts)]
    model = gemsift.train({"text": texts, "vote": labels}, label="vote", output=tmp_path / "m", **options)
    assert model.assessment is None
    assert noted(model, "not assessed")
    assert gemsift.assign(tmp_path / "m", texts[:2])["group_name"][0] == "up"
    assert "too few rows" in (tmp_path / "m.report.html").read_text()


def test_priors_move_the_predictions():
    rows, new = tickets(400, noise=0.7), tickets(300, 1, noise=0.7)
    plain, equal, skewed = (
        gemsift.train(rows, label="team", method="Naive_Bayes", class_prior=priors)
        for priors in (None, "equal", ["LOGIN=0.9"])
    )
    shares = [(model.assign(new)["group_name"] == "login").mean() for model in (plain, equal, skewed)]
    assert shares[0] < shares[1] < shares[2]
    assert skewed.assign([""]).assignments.select("group_name", "confidence").row(0) == ("login", 0.9)
    assert {own.method for own in plain.candidates} == {"naive-bayes"}


@pytest.mark.parametrize("method", ["naive-bayes", "linear"])
def test_beyond_the_sample_the_last_fit_still_reads_every_row(monkeypatch, method):
    for name, rows in (("SAMPLE_ROWS", 200), ("COMPARED_ROWS", 100), ("BLOCK_ROWS", 150)):
        monkeypatch.setattr(steps, name, rows)
    seen, fit = [], steps.Recipe.fit
    monkeypatch.setattr(steps.Recipe, "fit", lambda *given: seen.append(given[1]) or fit(*given))
    rows = pl.concat([tickets(600), pl.DataFrame({"text": ["sue you in court"], "team": ["legal"]})])
    model = gemsift.train(rows, label="team", method=method)
    assert model.training.compared == 100
    assert noted(model, "sample of 100")
    assert [own.sizes.sum() for own in seen] == [model.assessment.fitted, 601]
    assert "court" in model.classes[3].terms
    assert right(model.assign(tickets(100, 1)), "team").all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "tem"}, 'Did you mean "team"'),
        ({"label": "key"}, "looks like an id"),
        ({"label": "empty"}, "is empty"),
        ({"label": ["a", "b"]}, "names a column"),
        ({"where": "team = login"}, "two classes"),
        ({"where": "key < 0"}, "no row"),
        ({"text": "team"}, "both --label and --text"),
        ({"text": "empty"}, "has a word"),
        ({"method": "forest"}, "naive-bayes"),
        ({"compare": "linear"}, "bootstrap"),
        ({"class_prior": {"sales": 0.2}}, 'no class "sales"'),
        ({"class_prior": "login=lots"}, "CLASS=SHARE"),
        ({"class_prior": "login=1"}, "leaves nothing"),
    ],
)
def test_mistakes_are_explained(options, message):
    rows = tickets(60).with_row_index("key").with_columns(empty=pl.lit(""))
    with pytest.raises(InputError, match=message):
        gemsift.train(rows, **{"label": "team", **options})


def test_it_replaces_only_its_own_files(trained, tmp_path):
    source = tmp_path / "rows.csv"
    tickets(40).write_csv(source)
    for _ in range(2):
        trained.save(tmp_path / "m.gemsift")
    (tmp_path / "mine.report.html").write_text("mine")
    for name, message in (("rows.csv", "overwrite the input"), ("mine", "--report"), ("m.report.html", "-o")):
        with pytest.raises(InputError, match=message):
            gemsift.train(source, label="team", output=tmp_path / name)
    assert {path.name for path in tmp_path.iterdir()} == {
        "rows.csv",
        "m.gemsift",
        "m.report.html",
        "mine.report.html",
    }


def test_every_damaged_part_of_a_model_is_refused(mixed, tmp_path):
    path = tmp_path / "m.gemsift"
    mixed[0].save(path)
    good = storage.unpack(path)
    changes = [({}, {name: array[:-1] if len(array) else np.ones(2)}) for name, array in good.arrays.items()]
    changes += [({}, {"pairs": good.arrays["pairs"] + (1 << 50)}), ({}, {"slots": good.arrays["slots"] + 99})]
    changes += [
        ({name: []}, {}) for name in ("classes", "columns", "views", "analyzer", "text_columns", "kind")
    ]
    for manifest, arrays in changes:
        if "landmarks" in arrays and NEARNESS not in good.manifest["views"]:
            continue
        path.write_bytes(storage.pack(good | storage.Contents(manifest, arrays)))
        with pytest.raises(ModelFileError):
            gemsift.load(path)


def test_the_commands_keep_users_text_inert_and_assign_needs_no_scikit_learn(tmp_path):
    names = {"billing": "=1+1", "login": "<script>alert(1)</script>\x1b[2J"}
    tickets(150, noise=0.3).with_columns(pl.col("team").replace(names)).write_csv(tmp_path / "rows.csv")
    rows, model = str(tmp_path / "rows.csv"), str(tmp_path / "m.gemsift")
    result = CliRunner().invoke(app, ["train", rows, "--label", "team", "-o", model])
    assert result.exit_code == 0
    assert "\x1b[2J" not in result.stdout
    assert all(words in result.stdout for words in ("Candidates", "Precision", "Confusion", "95% interval"))
    page = (tmp_path / "m.report.html").read_text()
    assert "<script>alert" not in page
    assert "&lt;script&gt;alert" in page
    assert "http" not in page.replace("http-equiv", "")
    assert CliRunner().invoke(app, ["train", rows, "--label", "nope", "-o", model]).exit_code == 2

    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    code += "from gemsift.cli import main; main()"
    run = subprocess.run(
        [sys.executable, "-c", code, "assign", model, rows, "--evidence"], capture_output=True, check=True
    )
    assigned = pl.read_csv(io.BytesIO(run.stdout))
    assert b"sklearn" not in run.stderr
    assert assigned.height == 150
    assert "'=1+1" in assigned["group_name"]
    assert assigned.columns[-1] == "evidence"
