"""`cluster` and `assign` on tables."""

import json
import subprocess
import sys
import tomllib
import zipfile

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import gemsift
from gemsift import InputError, ModelFileError, storage

ROWS = 450
TRUTH = np.arange(ROWS) % 3


@pytest.fixture(scope="module")
def users():
    generator = np.random.default_rng(0)
    plans = np.where(generator.random(ROWS) < 0.8, TRUTH, generator.integers(3, size=ROWS))
    return pl.DataFrame(
        {
            "customer_id": [f"C-{at:05}" for at in range(ROWS)],
            "income": generator.normal(np.array([30_000, 60_000, 90_000])[TRUTH], 5000).round(1),
            "age": generator.normal(np.array([25, 60, 42])[TRUTH], 3).round(),
            "spend": generator.lognormal(np.array([3, 3.5, 4.5])[TRUTH], 0.8).round(2),
            "plan": np.array(["free", "plus", "team"])[plans],
            "newsletter": generator.choice(["yes", "no"], ROWS),
            "joined": np.datetime64("2022-01-01") + generator.integers(900, size=ROWS),
            "currency": "EUR",
            "left": generator.random(ROWS) < np.array([0.6, 0.1, 0.1])[TRUTH],
        }
    )


@pytest.fixture(scope="module")
def fitted(users, tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    return gemsift.cluster(users, outcome="left", output=folder), folder


def test_segments_columns_and_files(fitted, users):
    result, folder = fitted
    assert ari(TRUTH, result.labels) == 1
    stored = json.loads((folder / "groups.json").read_text())
    unused = {name: role for name, role in stored["columns"].items() if role != "used"}
    assert unused == {"customer_id": "ignored", "currency": "ignored", "left": "described"}
    assert [stored["kinds"][name] for name in ("spend", "plan", "newsletter", "joined")] == [
        "amount",
        "category",
        "yes/no",
        "date",
    ]
    for group in stored["groups"]:
        members = result.labels == group["group"]
        assert members[np.array([*group["examples"], group["borderline"]]) - 1].tolist() == [True] * 4
        assert group["outcome"]["value"] == pytest.approx(users["left"].to_numpy()[members].mean())
        assert group["stability"] > 0.95
        assert group["name"] in (folder / "report.html").read_text()
    assert len(tomllib.loads((folder / "guide.toml").read_text())["group"]) == 3


def test_central_members_are_typical_not_extreme(fitted, users):
    for group in fitted[0].groups:
        ages = users["age"].to_numpy()
        assert (
            abs(ages[np.array(group.examples) - 1] - ages[fitted[0].labels == group.group].mean()) < 4
        ).all()


def test_order_threads_and_the_outcome_change_nothing(fitted, users):
    order = np.random.default_rng(1).permutation(ROWS)
    again = gemsift.cluster(users[order].with_columns(left=TRUTH > 0), outcome="left", jobs=1)
    np.testing.assert_array_equal(again.labels, fitted[0].labels[order])
    assert [(g.name, g.stability) for g in again.groups] == [(g.name, g.stability) for g in fitted[0].groups]


@pytest.mark.parametrize(
    "change",
    [
        pl.col("income") * 1e-4,
        pl.col("income") * 1e6,
        pl.col("income", "spend") + 1e9,
        pl.col(pl.Float64).cast(pl.Float32),
        pl.all().cast(pl.String),
    ],
)
def test_units_and_types_change_nothing(fitted, users, change):
    assert ari(gemsift.cluster(users.with_columns(change), outcome="left").labels, fitted[0].labels) == 1


def test_assign_repeats_the_fit_whole_or_by_row_and_in_another_spelling(fitted, users, tmp_path):
    result, model = fitted[0], gemsift.load(fitted[1])
    assert model.assign(users).assignments.equals(result.assignments)
    assert [model.assign(users[at]).labels[0] for at in range(6)] == result.labels[:6].tolist()
    other = (
        users.drop("left", "customer_id").with_columns(pl.col("plan").str.to_uppercase()).rename(str.upper)
    )
    other.write_csv(tmp_path / "new.csv", separator=";", decimal_comma=True, date_format="%d %b %Y")
    np.testing.assert_array_equal(model.assign(tmp_path / "new.csv").labels, result.labels)


def test_assign_flags_what_it_cannot_use_and_needs_every_column(fitted, users):
    assigned = fitted[0].assign(users.head(2).with_columns(plan=pl.Series(["gold", "plus"])))
    assert assigned.labels.tolist() == fitted[0].labels[:2].tolist()
    assert assigned["note"].to_list() == ["flagged: plan was not understood", None]
    with pytest.raises(InputError, match='"age", which this input lacks'):
        fitted[0].assign(users.drop("age"))


def test_missing_cells_keep_their_rows(users):
    cells = users["income"].cast(pl.String).scatter([0, 1, 2, 3, 4], [None, "", "NA", "n/a", " "])
    table = users.with_columns(cells).select("income", "age", "spend")
    table = pl.concat(
        [table, pl.DataFrame({"income": ["NA"], "age": [None], "spend": [None]})], how="vertical_relaxed"
    )
    result = gemsift.cluster(table)
    assert ari(TRUTH, result.labels[:-1]) > 0.99
    assert (result.labels[-1], result.assignments["note"][-1]) == (0, "no value in any used column")
    np.testing.assert_array_equal(result.assign(table).labels, result.labels)


def test_one_absurd_income_is_flagged_and_keeps_its_group(users):
    result = gemsift.cluster(users.with_columns(users["income"].scatter(4, 666_666)), outcome="left")
    assert ari(TRUTH, result.labels) == 1
    assert result.assignments.filter(pl.col("note").str.contains("income"))["row"].to_list() == [5]


def test_redundant_columns_make_no_segments(users):
    copies = {f"mail_{at}": pl.col("newsletter") for at in range(5)}
    result = gemsift.cluster(
        users.with_columns(**copies, both=pl.col("income") + 1000 * pl.col("age")), outcome="left"
    )
    assert ari(TRUTH, result.labels) == 1
    assert {result.grouping.columns[name] for name in (*copies, "both")} == {"described"}


@pytest.mark.parametrize("kind", ["poisson", "log-normal", "gaussian", "mostly zero", "shuffled"])
def test_one_population_is_said_to_be_one(users, kind, tmp_path):
    generator = np.random.default_rng(0)
    table = {
        "poisson": generator.poisson(generator.gamma(3, 1, (900, 1)), (900, 3)),
        "log-normal": generator.lognormal(generator.normal(0, 1, (900, 1)), 1, (900, 3)),
        "gaussian": generator.standard_normal((900, 3)),
        "mostly zero": generator.lognormal(3, 1, (900, 3)) * (generator.random((900, 3)) < 0.3),
        "shuffled": pl.DataFrame([column.shuffle(at) for at, column in enumerate(users)]),
    }[kind]
    result = gemsift.cluster(table, output=tmp_path)
    assert len(result.groups) == 1
    assert any("No reliable groups" in note for note in result.notes)
    assert "no reliable groups" in (tmp_path / "report.html").read_text().lower()


def test_two_blobs_and_a_coin_are_two_groups():
    generator, truth = np.random.default_rng(0), np.arange(400) % 2
    table = pl.DataFrame(generator.standard_normal((400, 2)) + 6 * truth[:, None], ["x", "y"])
    assert (
        ari(truth, gemsift.cluster(table.with_columns(coin=generator.choice(["yes", "no"], 400))).labels) == 1
    )


def test_a_continuum_of_habits_gives_a_handful_not_dozens():
    generator = np.random.default_rng(0)
    traits = generator.standard_normal((4000, 3)) + 2.5 * np.eye(3)[np.arange(4000) % 3]
    answers = traits @ generator.standard_normal((3, 18)) + generator.standard_normal((4000, 18)) > 0
    result = gemsift.cluster(answers)
    assert 2 <= len(result.groups) <= 6
    assert min(group.size for group in result.groups) > 150
    criteria = {trial.components: trial.criterion for trial in result.grouping.portrait.views.search.trials}
    assert min(criteria, key=criteria.get) > 6
    assert gemsift.cluster(answers, k=5).grouping.portrait.views.search.components == 5


def test_many_clear_groups_stand_and_are_gathered_into_families():
    generator, truth = np.random.default_rng(0), np.arange(1500) % 25
    points = 9 * np.c_[truth // 5 + 0.3 * (truth % 2), truth % 5] + generator.standard_normal((1500, 2))
    result = gemsift.cluster(points)
    assert ari(truth, result.labels) > 0.99
    assert 2 <= len(result.families) <= 20
    assert len({group.name for group in result.groups}) == 25


@pytest.mark.parametrize(("rows", "k"), [(ROWS, 7), (20, 8), (5, 5), (2, 1)])
def test_k_is_exact_and_assign_repeats_it(users, rows, k, tmp_path):
    table = users.head(rows).select("income", "age", "spend")
    result = gemsift.cluster(table, k=k, output=tmp_path)
    assert sorted(set(result.labels)) == list(range(1, k + 1))
    assert [group.size for group in result.groups] == sorted(np.bincount(result.labels)[1:], reverse=True)
    np.testing.assert_array_equal(gemsift.assign(tmp_path, table).labels, result.labels)


def test_known_groups_keep_their_rows_and_names(users, tmp_path):
    known = pl.Series(["Students", "Retired", None] * 5 + [" students", "n/a"] + [None] * (ROWS - 17))
    known = known.scatter(2, "Retired")  # Against all the evidence.
    table = users.with_columns(segment=known)
    result = gemsift.cluster(table, prior="segment", outcome="left", output=tmp_path)
    names = result.assignments["group_name"]
    assert (names[2], names[-3], names[-2], len(result.groups)) == ("Retired", "Students", "Retired", 3)
    assert ari(TRUTH, result.labels) > 0.98
    for new in table, table.drop("segment"):
        np.testing.assert_array_equal(gemsift.assign(tmp_path, new).labels, result.labels)


def test_equal_rows_with_different_known_groups_each_keep_theirs(users):
    table = pl.concat([users, users.head(1)]).with_columns(
        p=pl.Series(["a", "b", "c"] * 3 + [None] * (ROWS - 9) + ["b"])
    )
    result = gemsift.cluster(table, prior="p", k=3)
    assert result.assignments["group_name"].gather([0, -1]).to_list() == ["a", "b"]
    np.testing.assert_array_equal(result.assign(table).labels, result.labels)


def test_use_and_kind(users):
    result = gemsift.cluster(users, use=["Income", "age"], kind="age=amount")
    assert [name for name, role in result.grouping.columns.items() if role == "used"] == ["income", "age"]
    assert (result.grouping.kinds["age"], result.grouping.columns["plan"]) == ("amount", "described")
    assert gemsift.cluster(users, kind={"age": "id"}).grouping.columns["age"] == "ignored"


def test_a_sparse_comment_column_does_not_take_over(users):
    result = gemsift.cluster(
        users.with_columns(notes=pl.Series(["called twice about a bill"] + [None] * (ROWS - 1)))
    )
    assert ari(TRUTH, result.labels) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"use": "customer_id"}, "identifier.*--kind"),
        ({"use": "currency"}, "No column can form groups.*same in every row"),
        ({"use": "age", "outcome": "age"}, "both --use and --outcome"),
        ({"outcome": "lft"}, 'Did you mean "left"'),
        ({"outcome": "customer_id"}, "no rate or mean"),
        ({"kind": "age"}, "COLUMN=KIND"),
        ({"kind": "plan=number"}, "cannot be read"),
        ({"method": "graph"}, "cannot group by a table"),
        ({"method": "magic"}, "graph, gem, kmeans"),
        ({"prior": "plan", "k": 2}, "names 3 groups"),
        ({"use": "plan", "k": 4}, "only 3 distinct"),
    ],
)
def test_mistakes(users, options, message):
    with pytest.raises(InputError, match=message):
        gemsift.cluster(users, **options)


def test_text_and_columns_group_together(documents, tmp_path):
    texts, subjects = documents(60)
    generator = np.random.default_rng(0)
    sides = generator.integers(2, size=240)
    table = pl.DataFrame({"text": texts, "x": generator.normal(8 * sides), "y": generator.normal(8 * sides)})
    result = gemsift.cluster(table, text="text", use=["x", "y"], output=tmp_path)
    assert ari([f"{a}{b}" for a, b in zip(subjects, sides, strict=True)], result.labels) == 1
    assert all(";" in group.name for group in result.groups)
    np.testing.assert_array_equal(gemsift.assign(tmp_path, table).labels, result.labels)
    assert gemsift.assign(tmp_path, table.head(1).with_columns(text=pl.lit(""))).labels[0] > 0


def test_gem_priors_and_outcomes_on_documents(documents, tmp_path):
    texts, subjects = documents(40)
    assert ari(subjects, gemsift.cluster(texts, method="GEM").labels) == 1
    known = ["Billing"] * 4 + [None] * 155 + ["Billing"]
    table = pl.DataFrame({"text": texts, "known": known, "urgent": np.array(subjects) == "money"})
    result = gemsift.cluster(table, prior="known", outcome="urgent", output=tmp_path)
    assert (result.groups[0].name, result.groups[0].size, result.groups[0].outcome.count) == (
        "Billing",
        41,
        40,
    )
    for new in table, table.select("text"):
        np.testing.assert_array_equal(gemsift.assign(tmp_path, new).labels, result.labels)


def test_hostile_headers_and_levels_stay_text(users, tmp_path):
    table = users.with_columns(pl.col("plan").replace({"free": "=1+1", "plus": "<script>\x7f\n"}))
    result = gemsift.cluster(
        table.rename({"age": '=a"\n[ge'}), use=["plan", '=a"\n[ge'], k=3, output=tmp_path
    )
    guide = tomllib.loads((tmp_path / "guide.toml").read_text())
    assert [group["name"] for group in guide["group"]] == [group.name for group in result.groups]
    written = pl.read_csv(tmp_path / "assignments.csv", infer_schema=False)
    assert not any(column.str.starts_with("=").any() for column in written)
    assert "<script>" not in (tmp_path / "report.html").read_text()


def test_a_damaged_table_model_is_refused(fitted, tmp_path):
    stored, path = storage.unpack(fitted[1] / "model.gemsift"), tmp_path / "model.gemsift"
    assert all(
        name.endswith((".npy", ".json")) for name in zipfile.ZipFile(fitted[1] / "model.gemsift").namelist()
    )
    for name, array in stored.arrays.items():
        if array.size > 1:
            path.write_bytes(storage.pack(stored | storage.Contents({}, {name: array[1:]})))
            with pytest.raises(ModelFileError):
                gemsift.load(path)


def test_the_command_segments_without_scikit_learn(users, tmp_path):
    users.write_csv(tmp_path / "users.csv")
    program = "import atexit, sys; atexit.register(lambda: print('sklearn' in sys.modules))\n"
    program += "import gemsift.__main__"
    options = [
        "cluster",
        "users.csv",
        "-o",
        "out",
        "--outcome",
        "left",
        "--kind",
        "age=number",
        "--method",
        "gem",
    ]
    done = subprocess.run(
        [sys.executable, "-c", program, *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert "450 rows in 3 groups" in done.stdout
    assert done.stdout.endswith("False\n")
    assert 'amount "spend"' in done.stderr


def test_the_bends_of_a_series_are_not_scores_of_segments():
    walk = np.random.default_rng(0).normal(size=1500).cumsum()
    table = pl.DataFrame({"year": 1990 + np.arange(1500) / 52, "price": walk})
    assert gemsift.GEM().fit(table.to_numpy()).n_clusters_ > 20
    assert len(gemsift.cluster(table).groups) <= 6


def test_a_wide_table_of_mostly_zeros(tmp_path):
    generator = np.random.default_rng(0)
    used = generator.random((ROWS, 90)) < generator.beta(0.6, 1.5, (3, 90))[TRUTH] * 0.7
    table = pl.DataFrame((used * generator.lognormal(3, 1, used.shape)).round(2))
    result = gemsift.cluster(table, output=tmp_path)
    assert ari(TRUTH, result.labels) > 0.95
    assert gemsift.assign(tmp_path, table).labels.tolist() == result.labels.tolist()
