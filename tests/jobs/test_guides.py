"""Correcting groups of documents."""

import json
import re
import shutil

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import gemsift
from gemsift.errors import InputError

SPACE = {
    "space": "rocket orbit comet planet galaxy astronaut telescope lunar satellite asteroid nebula launch"
}


@pytest.fixture(scope="module")
def table(example):
    return pl.read_csv(example, infer_schema=False)


@pytest.fixture(scope="module")
def first(saved):
    return saved[0]


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved[1], tmp_path / "out")


def names(result):
    return result.assignments["group_name"]


def rows_of(result, name):
    return set(result.assignments.filter(group_name=name)["row"])


def edit(folder, changes, top="", end=""):
    """Add lines to the tables of the groups with these numbers."""
    head, *tables = re.split(r"(?m)^(?=# Group )", (folder / "guide.toml").read_text())
    for number, lines in changes.items():
        own = re.sub(r"(?m)^name = .*\n", "", tables[number - 1]) if "name =" in lines else tables[number - 1]
        tables[number - 1] = f"{own}{lines}\n"
    (folder / "guide.toml").write_text(head + top + "\n" + "".join(tables) + end)
    return folder / "guide.toml"


def written(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text)
    return tmp_path / "mine.toml"


def test_an_unedited_guide_gives_the_same_groups(example, first, folder):
    again = gemsift.cluster(example, guide=folder / "guide.toml", seed=5, output=folder)
    assert names(again).equals(names(first))
    assert {own.name: own.key for own in again.groups} == {own.name: own.key for own in first.groups}
    assert (again.changes.edits, again.changes.new_rows, again.changes.gone_rows) == ((), 0, 0)
    assert len(list(folder.iterdir())) == 5


def test_old_rows_keep_their_groups_in_a_larger_shuffled_export_and_strangers_are_named(table, documents):
    old = gemsift.cluster(table.head(350))
    strangers = pl.DataFrame({"id": [f"s{at}" for at in range(15)], "text": documents(15, subjects=SPACE)[0]})
    larger = pl.concat([table, strangers], how="diagonal").sample(fraction=1, shuffle=True, seed=1)
    new = gemsift.cluster(larger, guide=old)
    both = old.assignments.join(new.assignments, on="id")
    assert both["group_name"].equals(both["group_name_right"])
    assert new.changes.new_rows == len(set(larger["text"]) - set(table.head(350)["text"]))
    flagged = new.assignments.filter(note="fits no known group")["id"]
    assert flagged.str.starts_with("s").sum() >= 13
    assert len(flagged) == new.changes.unfitting < 45
    assert set(new.changes.stray_terms[:3]) <= set(SPACE["space"].split())
    grown = gemsift.cluster(larger, guide=old, k=len(old.groups) + 1)
    (found,) = {own.name for own in grown.groups} - {own.name for own in old.groups}
    assert grown.assignments.filter(group_name=found)["id"].str.starts_with("s").sum() == 15


def test_every_edit_holds_now_on_a_changed_export_and_through_the_next_guide(example, table, first, folder):
    one, two, three, four, five, six = first.groups[:6]
    moved, pinned, banned = six.examples[0], max(rows_of(first, two.name)), two.examples[0]
    changes = {
        1: "split = 2",
        2: f'name = "Mine"\nmove = [{moved}]\npin = [{pinned}]\nban = [{banned}]',
        3: f'name = "Both"\nmerge = ["{four.key}"]',
        5: "discard = true",
    }
    guide = edit(folder, changes, 'stop_words = ["plastic"]', '[values.plan]\nPaid = ["plus", "Family"]\n')
    mine, ids = guide.read_bytes(), lambda rows: {table["id"][row - 1] for row in rows}

    def check(result):
        def members(name):
            return set(result.assignments.filter(group_name=name)["id"])

        own = next(group for group in result.groups if group.name == "Mine")
        quoted = [result.assignments["id"][row - 1] for row in (*own.examples, *(s.row for s in own.summary))]
        assert members("Mine") == ids(rows_of(first, two.name) | {moved})
        assert members("Both") == ids(rows_of(first, three.name) | rows_of(first, four.name))
        gone = result.assignments.filter(note=f'in the discarded group "{five.name}"').filter(
            pl.col("group").is_null()
        )
        assert set(gone["id"]) == ids(rows_of(first, five.name))
        assert (
            result.assignments.filter(pl.col("id").is_in(ids(rows_of(first, one.name))))["group"].n_unique()
            == 2
        )
        assert len(result.groups) == len(first.groups) - 1
        assert ({quoted[0]}, own.quotes[0].pinned) == (ids([pinned]), True)
        assert ids([banned]).isdisjoint(quoted)
        assert not any("plastic" in group.terms for group in result.groups)
        plans = next(own for own in result.contrasts.breakdowns if own.column == "plan")
        assert {level.name for level in plans.levels} == {"Paid", "Free"}
        assert "Plus" in result.assignments["plan"]

    result = gemsift.cluster(example, guide=guide, output=folder)
    check(result)
    assert len(result.changes.edits) == 9
    assert json.loads((folder / "groups.json").read_text())["changes"]["edits"] == list(result.changes.edits)
    assert gemsift.assign(folder, example).assignments.equals(result.assignments)
    shuffled = table.sample(fraction=1, shuffle=True, seed=0)
    check(gemsift.cluster(shuffled, guide=folder / "guide.new.toml"))
    check(gemsift.cluster(shuffled, guide=guide, output=folder))
    check(later := gemsift.cluster(table.reverse(), guide=folder / "guide.new.toml"))
    assert later.changes.edits == ()
    assert guide.read_bytes() == mine


def test_no_edited_guide_is_overwritten_and_a_guide_elsewhere_keeps_its_model(
    example, first, folder, tmp_path
):
    elsewhere = shutil.move(edit(folder, {1: 'name = "A"'}), tmp_path / "guide.toml")
    for _ in range(2):
        assert gemsift.cluster(example, guide=elsewhere, output=folder).groups[0].name == "A"
    for name in ("guide.toml", "guide.new.toml"):
        (folder / name).write_text("# mine")
    gemsift.cluster(example, output=folder)
    assert (folder / "guide.toml").read_text() == (folder / "guide.new.toml").read_text() == "# mine"
    assert "[[group]]" in (folder / "guide.new-2.toml").read_text()


def test_the_methods_make_the_same_edits(first):
    one, two, three = first.groups[:3]
    result = first.rename(1, "A").merge(two.key, three.name, name="B").move(one.examples[0], "b")
    assert rows_of(result, "B") == rows_of(first, two.name) | rows_of(first, three.name) | {one.examples[0]}
    assert rows_of(result.move(one.examples[0], "A"), "A") == rows_of(first, one.name)
    assert first.groups[0] == one
    assert len(result.split("B", 3).groups) == len(first.groups) + 1
    assert len(first.split(1, True).groups) == len(first.groups) + len(one.subgroups) - 1
    assert rows_of(result.discard("A"), "A") == set()
    assert len(first.rename({1: "Same", 2: "same"}).groups) == len(first.groups) - 1
    pinned = first.pin(one.examples[3])
    assert pinned.groups[0].examples[0] == one.examples[3]
    assert one.examples[3] not in pinned.ban(one.examples[3]).groups[0].examples
    assert one.terms[0] not in first.add_stop_words(one.terms[0]).groups[0].terms
    merged = first.merge_values("plan", ["Plus", "Family"], "Paid")
    assert merged.guide.values == {"plan": {"Paid": ("Plus", "Family")}}
    with pytest.raises(InputError, match="no group 99"):
        first.rename(99, "x")


@pytest.mark.parametrize("seeds", ['keywords = ["tomatoes", "lawn"]', "rows = [51, 52, 53, 54, 55]", ""])
def test_a_group_grows_from_its_seeds_and_the_rest_are_found(documents, tmp_path, seeds):
    texts, subjects = documents(50)
    result = gemsift.cluster(texts, guide=written(tmp_path, f'[[group]]\nname = "Garden"\n{seeds}'))
    assert adjusted_rand_score(subjects, result.labels) == 1
    assert rows_of(result, "Garden") == set(range(51, 101))
    assert len(gemsift.cluster(texts, guide=tmp_path / "mine.toml", k=6).groups) == 6


def test_examples_for_every_group_decide_the_division(documents, tmp_path):
    texts, subjects = documents(50)
    guide = '[[group]]\nname = "A"\nrows = [1, 2, 101, 102]\n[[group]]\nname = "B"\nrows = [51, 52, 151, 152]'
    result = gemsift.cluster(texts, guide=written(tmp_path, guide), k=2)
    assert names(result).to_list() == ["A" if own in ("money", "football") else "B" for own in subjects]
    with pytest.raises(InputError, match="-k 1 is fewer than the guide's 2 groups"):
        gemsift.cluster(texts, guide=tmp_path / "mine.toml", k=1)


def test_a_new_group_takes_only_the_rows_like_its_seeds(table, first):
    result = first.create("Passwords", keywords="password")
    holders = set(np.flatnonzero(table["text"].str.contains("(?i)password").fill_null(False)) + 1)
    own = rows_of(result, "Passwords")
    assert len(holders & own) >= 0.9 * len(holders)
    assert len(holders) < len(own) < 4 * len(holders)
    assert (
        set(np.flatnonzero(names(result) != names(first)) + 1) - set(np.flatnonzero(first.labels == 0) + 1)
        == own
    )
    assert len(rows_of(first.create("Passwords", keywords="password", strength=0.2), "Passwords")) < len(own)
    assert names(gemsift.cluster(table, guide=result)).equals(names(result))
    assert result.assign(["Please reset my password"])["group_name"][0] == "Passwords"


def test_a_keyword_that_matches_nothing_is_named_and_its_group_is_kept(documents, tmp_path):
    guide = (
        '[[group]]\nname = "Mine"\nkeywords = ["tomato", "zzyzx"]\n[[group]]\nname = "Qqq"\nkeywords = "qwx"'
    )
    result = gemsift.cluster(documents(30)[0], guide=written(tmp_path, guide))
    assert 'mine.toml, line 3: the keyword "zzyzx" matches nothing.' in result.notes
    assert len(rows_of(result, "Mine")) == 30
    assert result.guide.groups[-1].name == "Qqq"
    assert any('"Qqq" has no records' in note for note in result.notes)


def test_a_group_that_an_export_lacks_stays_in_the_guide(documents):
    texts = documents(30)[0]
    old = gemsift.cluster(texts)
    name = names(old)[0]
    new = gemsift.cluster(texts[30:], guide=old)
    assert (len(new.groups), new.guide.groups[-1].name, new.changes.gone_rows) == (3, name, 30)
    assert names(gemsift.cluster(texts[30:], guide=new)).equals(names(new))


def test_rows_are_ids_under_id(documents, tmp_path):
    data = pl.DataFrame({"ref": [f"R{at:03}" for at in range(120)], "text": documents(30)[0]})
    guide = written(tmp_path, '[[group]]\nname = "Mine"\nrows = ["R031", "r032", "R033", "R999"]')
    result = gemsift.cluster(data.reverse(), id="ref", guide=guide)
    assert set(result.assignments.filter(group_name="Mine")["ref"]) == set(data["ref"][30:60])
    assert any('line 3: passed over "R999"' in note for note in result.notes)
    assert (
        "R000"
        in gemsift.cluster(data, guide=result.move("R000", "Mine")).assignments.filter(group_name="Mine")[
            "ref"
        ]
    )


def test_a_row_with_no_words_can_be_moved(documents):
    result = gemsift.cluster([*documents(10)[0], "👍"]).rename(1, "A").move(41, "A")
    assert names(result)[40] == result.assign(["👍"])["group_name"][0] == "A"
    assert len(rows_of(result.create("Thumbs", rows=41), "Thumbs")) == 1


def test_known_groups_join_a_guide(documents, tmp_path):
    data = {"text": documents(30)[0], "known": ["Cash"] * 3 + [None] * 117}
    result = gemsift.cluster(data, prior="known", guide=written(tmp_path, '[[group]]\nname = "Garden"'))
    assert (rows_of(result, "Cash"), rows_of(result, "Garden")) == (set(range(1, 31)), set(range(31, 61)))


def test_edits_reach_the_documents_beyond_the_sample(documents, monkeypatch):
    for module in ("results.model", "jobs.fitting", "jobs.documents", "jobs.guiding.documents"):
        monkeypatch.setattr(f"gemsift.{module}.BLOCK_DOCUMENTS", 300)
    texts, subjects = documents(200)
    old = gemsift.cluster(texts, k=4)
    joined = old.merge(1, 2, name="Both")
    assert len(rows_of(joined, "Both")) == 400
    parted = joined.split("Both")
    assert adjusted_rand_score(subjects, parted.labels) == 1
    assert parted.assign(texts).assignments.equals(parted.assignments)
    assert rows_of(old.rename(names(old)[0], "A").move(range(790, 801), "A"), "A") == {
        *range(1, 201),
        *range(790, 801),
    }


@pytest.mark.parametrize(
    ("changes", "end", "message"),
    [
        ({1: 'merge = ["nothing"]'}, "", 'no group "nothing" to merge'),
        ({1: "move = [9999]"}, "", "no row 9999"),
        ({1: 'move = ["A7"]'}, "", "pass --id"),
        ({1: "move = [1]", 2: "move = [1]"}, "", "row 1 is also given to"),
        ({}, '[[group]]\nkey = "zzzz-1"', "the model has no group"),
        ({}, '[values.plann]\nA = ["Plus"]', 'Did you mean "plan"'),
    ],
)
def test_a_mistake_gets_its_line_and_nothing_is_written(example, folder, changes, end, message):
    guide, before = edit(folder, changes, end=end), (folder / "assignments.csv").stat().st_mtime_ns
    with pytest.raises(InputError, match=rf"guide.toml, line \d+: .*{message}"):
        gemsift.cluster(example, guide=guide, output=folder)
    assert (folder / "assignments.csv").stat().st_mtime_ns == before


def test_a_guide_needs_its_own_model(example, folder, documents, tmp_path):
    guide = shutil.copy(folder / "guide.toml", tmp_path)
    with pytest.raises(InputError, match=r"line \d+: there is no model at"):
        gemsift.cluster(example, guide=guide)
    gemsift.cluster(documents(5)[0], output=folder)
    with pytest.raises(InputError, match="another run's model"):
        gemsift.cluster(example, guide=guide, output=folder)


def test_the_parts_of_a_split_group_keep_its_pins_and_bans(first):
    one = first.groups[0]
    parted = first.pin(one.examples[4]).ban(one.examples[:2]).split(1)
    for result in (parted, parted.rename(1, "A")):
        assert one.examples[4] in [group.examples[0] for group in result.groups]
        assert {row for group in result.groups for row in group.examples}.isdisjoint(one.examples[:2])


def test_ids_that_repeat_give_way_to_row_numbers(documents):
    result = gemsift.cluster({"ref": ["a", "b"] * 60, "text": documents(30)[0]}, id="ref")
    assert result.guide.id is None
    with pytest.raises(InputError, match="different records have the id"):
        result.move("a", 1)


def test_a_new_subject_is_flagged_though_it_is_near_a_known_one(table, first):
    verbs, kinds = ("mishears", "ignores", "garbles", "mocks"), ("new", "smart", "silly", "beta", "latest")
    new = [f"The {kind} voice assistant {verb} my accent when I dictate" for kind in kinds for verb in verbs]
    result = gemsift.cluster(pl.concat([table, pl.DataFrame({"text": new})], how="diagonal"), guide=first)
    assert result.changes.unfitting == 20
    assert "voice" in result.changes.stray_terms
