"""An annotated document as CoNLL-U: https://universaldependencies.org/format.html"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

#: The first line of a file that gemsift wrote.
CONLLU_MARK = "# generator = gemsift\n"

type Fields = Mapping[str, Any]


def as_conllu(document: Fields) -> str:
    """One of `annotate`'s records. A document without words gives nothing, as the format demands."""
    if not document["sentences"]:
        return ""
    entities, triples = defaultdict[int, list[Fields]](list), defaultdict[int, list[Fields]](list)
    for entity in document.get("entities", ()):
        entities[entity["sentence"]].append(entity)
    for relation in document.get("relations", ()):
        triples[relation["sentence"]] += [relation] if relation["verb"] else []
    lines = [f"# newdoc id = {document['row']}"]
    comments = {"source_id": document.get("id"), "key_phrases": "; ".join(document.get("key_phrases", ()))}
    lines += [f"# {key} = {_one_line(value)}" for key, value in comments.items() if value not in (None, "")]
    for at, sentence in enumerate(document["sentences"]):
        tokens = sentence["tokens"]
        spaced = [token["end"] < after["start"] for token, after in pairwise(tokens)]
        text = "".join(token["text"] + " " * gap for token, gap in zip(tokens, [*spaced, False], strict=True))
        lines += [f"# sent_id = {document['row']}-{at + 1}", f"# text = {text}"]
        lines += [f"# triple_{number} = {_triple(own)}" for number, own in enumerate(triples[at], 1)]
        for number, (token, gap) in enumerate(zip(tokens, [*spaced, True], strict=True), 1):
            lines.append(_line(number, token, "|".join(_notes(token, gap, entities[at]))))
        lines.append("")
    return "\n".join([*lines, ""])


def _one_line(value: object) -> str:
    return " ".join(str(value).split())


def _triple(relation: Fields) -> str:
    return f"{relation['subject']} | {'not ' * relation['negated']}{relation['verb']} | {relation['object']}"


def _notes(token: Fields, spaced: bool, entities: list[Fields]) -> Iterator[str]:
    for entity in entities:
        if entity["start"] <= token["start"] < entity["end"]:
            yield f"NER={'B' if entity['start'] == token['start'] else 'I'}-{entity['type']}"
    if not spaced:
        yield "SpaceAfter=No"
    if token["stem"].isalnum():
        yield f"Stem={token['stem']}"


def _line(number: int, token: Fields, notes: str) -> str:
    features = "|".join(sorted(token["features"].split("|"), key=str.lower))
    cells = [token["text"], token["lemma"], token["pos"], token["tag"], features]
    cells += [str(token["head"]), token["dep"].lower(), "", notes]
    return "\t".join([str(number), *(cell or "_" for cell in cells)])
