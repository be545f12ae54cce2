import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemsift.errors import InputError
from gemsift.reading.guide import Entry, Guide
from gemsift.reading.guide_file import guide_from, read_guide
from gemsift.results.guide_text import guide_text

CLEAN = 'stop_words = ["café"]\n\n[[group]]\nname = "Late"\nkeywords = ["late", "delay"]\nrows = [3, 12]\n'
EXPECTED = Guide(
    stop_words=("café",), groups=(Entry(name="Late", keywords=("late", "delay"), rows=("3", "12")),)
)


def read(tmp_path, content):
    (tmp_path / "guide.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_guide(tmp_path / "guide.toml")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"```toml\n{CLEAN}```\n".replace(" ", "\xa0"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("[[group]]", "[[Groups]]").replace("name", "Name").replace("stop_words", "stop-words"),
        CLEAN.replace('["late", "delay"]', '"late, delay"').replace("[3, 12]", '["3", 12, 12]'),
        CLEAN.replace("[[group]]", "[group]"),
    ],
)
def test_a_guide_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ('keywrods = ["x"]', "line 7: .*Did you mean keywords"),
        ("strength = -1", "line 7: strength must be a number"),
        ("strength = nan", "line 7: strength must be a number"),
        ("split = 1", "line 7: split must be a number of parts"),
        ('discard = "yes"', "line 7: discard must be true or false"),
        ("discard = True", "line 7: .*in lower case"),
        ("move = [1.5]", "line 7: move must be a list"),
        ("key = “abc”", "line 7: .*straight quotes"),
        ("pin = [1, 2", "line 7: .*is not TOML"),
        ('name = "Again"', "line 7: .*once in a group"),
        ('stop_words = ["x"]', "line 7: .*Move it to the top"),
        ('[[group]]\nkeywords = ["x"]', "line 7: this group has no name"),
        ("split = 2\ndiscard = true", "line 7: .*both split and discarded"),
        ("[values]\nplan = 3", "line 7: values must be tables"),
        ("pin = " + "[" * 5000, "too deeply|not TOML"),
    ],
)
def test_a_mistake_gets_its_line_and_a_fix(tmp_path, last, message):
    with pytest.raises(InputError, match=f"guide.toml.*({message})"):
        read(tmp_path, f"{CLEAN}{last}\n")


words = st.text(st.characters(codec="utf-8"), min_size=1).map(str.strip).filter(bool)
lists = st.lists(words, unique=True, max_size=3).map(tuple)
rows = st.lists(st.one_of(words, st.from_regex(r"[0-9]{1,20}", fullmatch=True)), unique=True, max_size=3).map(
    tuple
)
entries = st.builds(Entry, name=words, keywords=lists, rows=rows, pin=rows, strength=st.floats(0, 100))
values = st.dictionaries(words, st.dictionaries(words, lists, max_size=2), max_size=2)


@given(
    st.builds(Guide, stop_words=lists, values=values, groups=st.lists(entries, max_size=3).map(tuple)), words
)
def test_a_written_guide_reads_back(guide, remark):
    assert guide_from(tomllib.loads(guide_text(guide, {"": remark}))) == guide


@given(
    st.lists(st.sampled_from([*CLEAN.split(), "\n", "\n", "[values.a]", "true", "merge", "{}", "1e9", "."]))
)
def test_any_text_gives_a_guide_or_a_message(tmp_path_factory, pieces):
    try:
        outcome = read(tmp_path_factory.getbasetemp(), " ".join(pieces))
    except InputError as error:
        outcome = str(error)
    assert isinstance(outcome, Guide) or outcome.startswith("guide.toml")
