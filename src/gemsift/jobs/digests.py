"""What a group's card says beside its examples: a summary and a sentiment, each from a bounded sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints, members_of
from gemsift.describe.passages import Passages, places_within
from gemsift.describe.summaries import Length, choose_sentences
from gemsift.features.corpus import Corpus
from gemsift.features.texts import Texts
from gemsift.jobs.fitting import Fit
from gemsift.language.cleaning import strip_markup
from gemsift.language.sentences import split_sentences
from gemsift.language.sentiment import COVERED, NEUTRAL, score_sentiment
from gemsift.results.grouping import Excerpt, Group, GroupSentiment

_LENGTH = Length(sentences=3, words=80)
# Documents looked at in a group. The more central half of them is read, up to a limit over all groups.
_SEEN, _READ, _READ_IN_ALL = 240, 80, 2400
# Characters read from each, about as many as a quote shows: a subject shows early, and what comes late
# is seldom clear by itself. A group of few documents reads further into them.
_OPENING, _LONGEST_READ = 500, 5_000
# Records scored in a group, which gives a share to within 5 points, and characters over all groups.
_SCORED, _LEAST_SCORED, _CHARACTERS = 400, 40, 1_000_000


def add_digests(
    groups: Sequence[Group], fit: Fit, corpus: Corpus, numbers: Ints, banned: Flags
) -> tuple[tuple[Group, ...], tuple[str, ...]]:
    """The groups with their summaries and sentiments, and notes on what could not be scored."""
    labels = np.append(numbers - 1, -1)[fit.verdicts.labels]
    summaries = _summaries(groups, fit, corpus, np.where(banned, -1, labels))
    sentiments = _sentiments(corpus, labels, len(groups), fit.sorter.preparation.analyzer.languages)
    described = tuple(
        replace(group, summary=summary, sentiment=sentiment)
        for group, summary, sentiment in zip(groups, summaries, sentiments, strict=True)
    )
    if all(sentiments):
        return described, ()
    which = "Groups mostly in another language have no" if any(sentiments) else "The groups have no"
    return described, (f"{which} sentiment, since it is scored in English only.",)


def _summaries(groups: Sequence[Group], fit: Fit, corpus: Corpus, labels: Ints) -> list[tuple[Excerpt, ...]]:
    if (labels[fit.learned] < 0).all():
        return [()] * len(groups)
    most = int(np.clip(_READ_IN_ALL // len(groups), _READ // 4, _READ))
    documents, units, quoted = _documents(groups, fit, corpus, labels, most)
    limits = np.clip(most * _OPENING // np.bincount(units)[units], _OPENING, _LONGEST_READ).tolist()
    texts = corpus.texts[documents]
    split = split_sentences([text[:limit] for text, limit in zip(texts, limits, strict=True)])
    last = np.diff(split.owners, append=-1) != 0
    cut_short = last & np.greater([len(text) for text in texts], limits)[split.owners]
    barred = cut_short | (quoted[split.owners] & (split.starts < _OPENING))
    sentences = Passages.of(split.texts, units[split.owners], len(groups), fit.sorter.preparation.analyzer)
    chosen = choose_sentences(sentences, places_within(split.owners), _LENGTH, barred)
    found: list[list[Excerpt]] = [[] for _ in groups]
    for at, owner in zip(chosen.tolist(), split.owners[chosen].tolist(), strict=True):
        row = int(corpus.first_rows[documents[owner]]) + 1
        found[units[owner]].append(Excerpt(row, " ".join(strip_markup(split.texts[at]).split())))
    return [tuple(own) for own in found]


def _documents(
    groups: Sequence[Group], fit: Fit, corpus: Corpus, labels: Ints, most: int
) -> tuple[Ints, Ints, Flags]:
    """The documents to read, the group of each, and whether its card quotes it.

    Quoted ones come first, so that a copy of one of their sentences is known for what it is.
    """
    read, quoted = [], []
    for group, members in zip(groups, members_of(labels[fit.learned], len(groups)), strict=True):
        rows = [*group.examples, *(row for part in group.subgroups for row in part.examples[:1])]
        shown = corpus.places[np.array(list(dict.fromkeys(rows)), int) - 1]
        others = _central(fit.vectors, fit.learned[members[:_SEEN]], shown, most)
        read.append(np.append(shown, others))
        quoted += [True] * len(shown) + [False] * len(others)
    return np.concatenate(read), np.repeat(np.arange(len(read)), [len(own) for own in read]), np.array(quoted)


def _central(vectors: Floats, documents: Ints, shown: Ints, most: int) -> Ints:
    """The most central documents that are not shown already. A small group keeps nearly all."""
    if not len(documents):
        return documents
    own = vectors[documents]
    ranked = documents[np.argsort(-(own @ own.mean(axis=0)), kind="stable")]
    return ranked[~np.isin(ranked, shown)][: min(most, max(len(documents) // 2, _READ // 4))]


def _sentiments(
    corpus: Corpus, labels: Ints, count: int, languages: tuple[str, ...]
) -> list[GroupSentiment | None]:
    if not set(languages) & set(COVERED):
        return [None] * count
    copies = np.bincount(corpus.places[corpus.places >= 0])
    samples = [
        _sample(corpus.texts, own, copies[own], _CHARACTERS // count) for own in members_of(labels, count)
    ]
    documents, places = np.unique(np.concatenate(samples), return_inverse=True)
    texts = [text[:_LONGEST_READ] for text in corpus.texts[documents]]
    scores = score_sentiment(texts, languages[0] if len(languages) == 1 else None)[places]
    return [_tally(own) for own in np.split(scores, np.cumsum([len(own) for own in samples[:-1]], dtype=int))]


def _sample(texts: Texts, documents: Ints, copies: Ints, characters: int) -> Ints:
    """The documents of evenly spaced records, in the order of their hashes. Copies count as records."""
    if not len(documents):
        return documents
    length = np.mean([min(len(text), _LONGEST_READ) + 1 for text in texts[documents[:_LEAST_SCORED]]])
    records = int(copies.sum())
    size = min(records, int(np.clip(characters / length, _LEAST_SCORED, _SCORED)))
    return documents[np.searchsorted(np.cumsum(copies), (np.arange(size) + 0.5) * records / size, "right")]


def _tally(scores: Floats) -> GroupSentiment | None:
    """None if most of the records are in a language that is not covered."""
    known = scores[~np.isnan(scores)]
    if 2 * len(known) <= len(scores):
        return None
    averaged = known, known <= -NEUTRAL, np.abs(known) < NEUTRAL, known >= NEUTRAL
    mean, negative, neutral, positive = (round(float(own.mean()), 3) + 0.0 for own in averaged)
    return GroupSentiment(mean, negative, neutral, positive, len(known))
