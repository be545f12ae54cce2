"""Named entities, the graph of their relations, and that graph as GraphML."""

import re
from dataclasses import asdict, dataclass
from xml.etree import ElementTree

GRAPH_FILE = "relations.graphml"
#: What the start of a graph that gemsift wrote holds.
GRAPH_MARK = b"<desc>Entities and relations found by gemsift</desc>"
_KEYS = {
    "node": {"label": "string", "type": "string", "documents": "int"},
    "edge": {"kind": "string", "label": "string", "weight": "int", "row": "int", "sentence": "string"},
}
_NOT_IN_XML = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Entity:
    """A thing by its commonest spelling and type, such as ORG, and the documents that mention it.

    The type "phrase" marks the subject or object of a triple that is not a name.
    """

    name: str
    type: str
    documents: int


@dataclass(frozen=True)
class Relation:
    """An edge between two places in a graph's `entities`.

    Attributes:
        kind: "triple", from subject to object, or "co-occurrence", whose direction means nothing.
        verb: A triple's verb, after "not" if it is negated.
        count: The sentences that state it.
        sentence: The shortest of those, and `row` its record, from 1.
    """

    source: int
    target: int
    kind: str
    verb: str
    count: int
    row: int
    sentence: str


@dataclass(frozen=True)
class EntityGraph:
    """Entities and relations, each commonest first, from so many `documents`."""

    entities: tuple[Entity, ...]
    relations: tuple[Relation, ...]
    documents: int

    def as_graphml(self) -> bytes:
        root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
        root.append(ElementTree.fromstring(GRAPH_MARK))
        for owner, keys in _KEYS.items():
            for name, kind in keys.items():
                key = {"id": f"{owner}_{name}", "for": owner, "attr.name": name, "attr.type": kind}
                ElementTree.SubElement(root, "key", key)
        graph = ElementTree.SubElement(root, "graph", edgedefault="directed")
        for at, entity in enumerate(self.entities):
            _fill(ElementTree.SubElement(graph, "node", id=f"n{at}"), label=entity.name, **asdict(entity))
        for at, edge in enumerate(self.relations):
            ends = {"id": f"e{at}", "source": f"n{edge.source}", "target": f"n{edge.target}"}
            _fill(
                ElementTree.SubElement(graph, "edge", ends), label=edge.verb, weight=edge.count, **vars(edge)
            )
        ElementTree.indent(root)
        return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _fill(element: ElementTree.Element, **values: object) -> None:
    for name in _KEYS[element.tag]:
        if text := _NOT_IN_XML.sub("\ufffd", str(values[name])):
            ElementTree.SubElement(element, "data", key=f"{element.tag}_{name}").text = text
