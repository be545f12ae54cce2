"""What `annotate` returns: a record for each document. docs/annotation.md lists the fields."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gemsift.compute.arrays import Ints
from gemsift.language.conllu import CONLLU_MARK, as_conllu
from gemsift.language.facts import Facts
from gemsift.language.syntax import Sentence
from gemsift.results.entities import EntityGraph

type Record = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Annotations:
    """The records, in the input's order: iterate over them, or take `annotations[0]`.

    Attributes:
        jsonl: All of them as JSON Lines, which take a fraction of the memory that they would as objects.
        offsets: (records + 1,) where each line starts.
        graph: The entities and relations of all the documents.
        notes: Sentences on how the input was read.
    """

    jsonl: bytes
    offsets: Ints
    graph: EntityGraph
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, place: int) -> Record:
        place = range(len(self))[place]
        record: Record = json.loads(self.jsonl[self.offsets[place] : self.offsets[place + 1]])
        return record

    def __iter__(self) -> Iterator[Record]:
        return map(self.__getitem__, range(len(self)))

    def as_conllu(self) -> bytes:
        documents = b"".join(as_conllu(record).encode() for record in self)
        return documents and CONLLU_MARK.encode() + documents

    def __repr__(self) -> str:
        return f"<gemsift.Annotations of {len(self):,} documents>"


def sentence_fields(sentence: Sentence, stem: Callable[[str], str]) -> Record:
    origin = sentence.start
    tokens = [
        {
            "text": text,
            "start": origin + start,
            "end": origin + start + len(text),
            "lemma": lemma,
            "stem": stem(text),
            "pos": pos,
            "tag": tag,
            "features": features,
            "head": head + 1,
            "dep": dep,
        }
        for text, start, lemma, pos, tag, features, head, dep in sentence.words
    ]
    return {"text": sentence.text, "start": origin, "end": origin + len(sentence.text), "tokens": tokens}


def entity_fields(sentences: Sequence[Sentence], numbered: bool) -> Iterator[Record]:
    """Without a parse there are no sentences to be `numbered`."""
    for at, sentence in enumerate(sentences):
        for span in sentence.entities:
            start, end = sentence.bounds(span)
            text = sentence.text[start - sentence.start : end - sentence.start]
            place = {"sentence": at} if numbered else {}
            yield {"text": text, "type": span.label, "start": start, "end": end, **place}


def relation_fields(row: int, document: Sequence[Facts]) -> Iterator[Record]:
    for at, facts in enumerate(document):
        for link in facts.links:
            yield {
                "kind": link.kind,
                "subject": link.subject.name,
                "subject_type": link.subject.label,
                "verb": link.verb or None,
                "negated": link.negated,
                "object": link.object.name,
                "object_type": link.object.label,
                "row": row,
                "sentence": at,
                "source": facts.sentence,
            }
