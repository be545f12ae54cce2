"""Run a spaCy model over many texts: in pieces, each distinct piece once, in batches, on several cores.

The batches depend on the pieces alone, so neither the order of the texts nor the number of processes
changes a result.
"""

import multiprocessing
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from gemsift.compute.blocks import thread_count, threads
from gemsift.language.pipelines import Pipeline
from gemsift.language.syntax import Sentence, Span, Word

type Read = Callable[[list[str]], list[list[Sentence]]]

# Characters. A piece is far longer than a sentence, a batch's layers stay in the processor's cache,
# and a block's words take about 100 MB.
_PIECE, _BATCH, _BLOCK = 5000, 8000, 2_000_000
# Fewer batches are done before further processes have paid for their start.
_LEAST_BATCHES = 4
# Control characters count as white space.
_BLANK = r"\s\x00-\x1f\x7f-\x9f\ufeff"
_SOLID = re.compile(f"[^{_BLANK}]+")
# A blank line; or a long stretch of ASCII with no space, on which spaCy's time grows as the square.
_BREAK = re.compile(r"\n[^\S\n]*\n|[!-~]{400}")
# Where to cut a long paragraph, in order of preference.
_CUTS = [re.compile(f"(?s).*{end}") for end in (r"(?:\w{4}[.!?][\"'”’)]?\s|[。！？])", r"\n", r"\s")]
_COLUMNS = ["ORTH", "LEMMA", "POS", "TAG", "MORPH", "DEP", "IDX", "HEAD"]

_worker_read: Read


def parse(
    texts: Iterable[str], pipeline: Pipeline, *, syntax: bool = True, entities: bool = True
) -> Iterator[list[Sentence]]:
    """Each text's sentences, in order. Without `syntax`, a paragraph passes for one untagged sentence."""
    read = partial(_read, pipeline.nlp, pipeline.unneeded(syntax=syntax, entities=entities))
    for block in _filled(texts, len, _BLOCK):
        pieces = [list(split_pieces(text)) for text in block]
        distinct = sorted({piece for own in pieces for _, piece in own}, key=lambda text: (-len(text), text))
        found = dict(zip(distinct, _map(read, list(_filled(distinct, len, _BATCH))), strict=True))
        for own in pieces:
            yield [
                sentence._replace(start=start + sentence.start) if start else sentence
                for start, piece in own
                for sentence in found[piece]
            ]


def split_pieces(text: str) -> Iterator[tuple[int, str]]:
    """A text's paragraphs and where they start. A long one is cut, between sentences if possible."""
    for start, end in pairwise([0, *(gap.end() for gap in _BREAK.finditer(text)), len(text)]):
        while end - start > _PIECE:
            cuts = (cut.match(text, start + _PIECE // 2, start + _PIECE) for cut in _CUTS)
            stop = next((cut.end() for cut in cuts if cut), start + _PIECE)
            yield start, text[start:stop]
            start = stop
        yield start, text[start:end]


def _filled[Item](items: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    group: list[Item] = []
    total = 0
    for item in items:
        group.append(item)
        if (total := total + size(item) + 1) >= most:
            yield group
            group, total = [], 0
    if group:
        yield group


def _map(read: Read, batches: list[list[str]]) -> list[list[Sentence]]:
    """Forked processes share the loaded model and start at once. Only on Linux is forking safe."""
    workers = min(thread_count(), len(batches))
    may_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    with threads():
        if workers < 2 or len(batches) < _LEAST_BATCHES or not may_fork:
            return [found for batch in batches for found in read(batch)]
        context = multiprocessing.get_context("fork")
        with ProcessPoolExecutor(workers, context, _start_worker, (read,)) as pool:
            return [found for batch in pool.map(_work, batches) for found in batch]


def _start_worker(read: Read) -> None:
    global _worker_read
    _worker_read = read
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C, by handing out no more.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker whose parent was killed would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(batch: list[str]) -> list[list[Sentence]]:
    return _worker_read(batch)


def _read(nlp: Any, unneeded: list[str], pieces: list[str]) -> list[list[Sentence]]:
    """The model sees single spaces only: it takes any other white space for a word, and parses worse."""
    plain = [" ".join(_SOLID.findall(piece)) for piece in pieces]
    docs = nlp.pipe(plain, batch_size=len(plain), disable=unneeded)
    return [_sentences(doc, *texts) for doc, *texts in zip(docs, pieces, plain, strict=True)]


def _sentences(doc: Any, piece: str, plain: str) -> list[Sentence]:
    if not len(doc):
        return []
    table = doc.to_array(_COLUMNS)
    names = [list(map(doc.vocab.strings.__getitem__, column)) for column in table[:, :6].T.tolist()]
    starts, steps = table[:, 6:].astype("int64").T.tolist()
    if piece != plain:
        places = [place for run in _SOLID.finditer(piece) for place in range(run.start(), run.end() + 1)]
        starts = [places[start] for start in starts]
    parsed, chunks = doc.has_annotation("DEP"), []
    with suppress(NotImplementedError):  # Some languages have no rules for noun phrases.
        chunks = [Span(chunk.start, chunk.end) for chunk in doc.noun_chunks] if parsed else []
    entities = [Span(entity.start, entity.end, entity.label_) for entity in doc.ents]
    rows, sentences = list(zip(*names, starts, steps, strict=True)), []
    for first, end in pairwise(accumulate(map(len, doc.sents if parsed else [doc]), initial=0)):
        origin = starts[first]
        words = [
            Word(text, start - origin, lemma, pos, tag, morph.strip("_"), at + step if step else -1, dep)
            for at, (text, lemma, pos, tag, morph, dep, start, step) in enumerate(rows[first:end])
        ]
        text = piece[origin : origin + words[-1].end]
        spans = _within(entities, first, end), _within(chunks, first, end)
        sentences.append(Sentence(text, origin, words, *spans))
    return sentences


def _within(spans: list[Span], first: int, end: int) -> list[Span]:
    return [
        Span(span.first - first, min(span.end, end) - first, span.label)
        for span in spans
        if first <= span.first < end
    ]
