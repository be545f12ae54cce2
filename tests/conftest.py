"""Documents with known subjects, and the settings for property tests."""

import random
import signal
from pathlib import Path

import pytest
from hypothesis import settings

import gemsift

# A shell makes its background jobs ignore Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("long", deadline=None, max_examples=2000, database=None)
settings.load_profile("quick")

SUBJECTS = {
    "money": "invoice refund payment charge price receipt tax discount account fee balance credit",
    "garden": "tomato soil compost seed flower weed shovel harvest lawn hedge watering rose",
    "football": "goal striker referee league stadium penalty coach keeper tackle season match fans",
    "medicine": "doctor fever vaccine clinic nurse symptom surgery tablet patient infection dose therapy",
}


def write_documents(each, seed=0, subjects=SUBJECTS, words=6):
    """`each` distinct texts on each subject, and their subjects."""
    generator, found = random.Random(seed), {}
    for subject, vocabulary in subjects.items():
        goal = len(found) + each
        while len(found) < goal:
            first, *rest = generator.sample(vocabulary.split(), words)
            found[f"The {first} and {' '.join(rest)}."] = subject
    return list(found), list(found.values())


@pytest.fixture(scope="session")
def documents():
    return write_documents


@pytest.fixture(scope="session")
def example():
    return Path(__file__).parents[1] / "examples" / "feedback.csv"


@pytest.fixture(scope="session")
def saved(example, tmp_path_factory):
    """The example's result, and the folder that it was saved in. Tests leave both unchanged."""
    folder = tmp_path_factory.mktemp("saved")
    return gemsift.cluster(example, output=folder), folder
