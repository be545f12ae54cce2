"""The picture of an entity graph: its strongest edges, as chords of a ring with the names outside.

Each name has a line of its own, so no two can overlap, however tangled the graph.
"""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import permutations

from gemsift.report.colors import PALETTE
from gemsift.results.entities import Entity, EntityGraph, Relation

# More than these cannot be followed by eye.
_MOST_NODES, _MOST_EDGES, _EDGES_A_PAIR = 24, 36, 3
# A triple says more than sharing a sentence, so it counts as so many co-occurrences.
_TRIPLE_WEIGHT = 4
# Things that are not names fill the picture only up to so many edges.
_ENOUGH_EDGES = 14
# In the picture's units: its width, the ring's, a name's line, and a letter of a verb.
_WIDTH, _RADIUS, _LINE, _LETTER = 1000, 270, 46, 6.8
_KINDS = {
    "people": ("PERSON", "PER"),
    "organisations": ("ORG",),
    "places": ("GPE", "LOC", "FAC"),
    "other names": (),
    "not names": ("phrase",),
}
_COLORS = dict(zip(_KINDS, (*PALETTE[:3], PALETTE[4], "#9aa1a9"), strict=True))


@dataclass(frozen=True)
class Node:
    entity: Entity
    color: str
    x: float
    y: float
    radius: float
    left: bool


@dataclass(frozen=True)
class Edge:
    """`label` is where its verb is written, if there is room."""

    relation: Relation
    source: Node
    target: Node
    path: str
    width: float
    label: tuple[float, float] | None


@dataclass(frozen=True)
class Drawing:
    nodes: list[Node]
    edges: list[Edge]
    legend: dict[str, str]
    width: int
    height: int


def draw_graph(graph: EntityGraph) -> Drawing:
    relations = _strongest(graph)
    order = _ring_order(relations)
    lines = -(-len(order) // 2)
    most = max((graph.entities[at].documents for at in order), default=1)
    nodes = {at: _node(graph.entities[at], place, lines, most) for place, at in enumerate(order)}
    edges: list[Edge] = []
    for relation in relations:
        edges.append(_edge(relation, nodes, edges, lines, max(own.count for own in relations)))
    used = {node.color for node in nodes.values()}
    legend = {kind: color for kind, color in _COLORS.items() if color in used}
    return Drawing(list(nodes.values()), edges, legend, _WIDTH, _LINE * lines)


def _strongest(graph: EntityGraph) -> list[Relation]:
    """The edges to draw, commonest first. A co-occurrence that a triple accounts for is left out."""

    def rank(edge: Relation) -> tuple[bool, int, int]:
        unnamed = any(graph.entities[at].type == "phrase" for at in (edge.source, edge.target))
        return unnamed, -edge.count * (_TRIPLE_WEIGHT if edge.verb else 1), edge.source + edge.target

    chosen: list[Relation] = []
    nodes: set[int] = set()
    for edge in sorted(graph.relations, key=rank):
        if len(chosen) >= (_ENOUGH_EDGES if rank(edge)[0] else _MOST_EDGES):
            break
        ends = {edge.source, edge.target}
        beside = [other.count for other in chosen if {other.source, other.target} == ends]
        adds = len(beside) < _EDGES_A_PAIR and (edge.verb or edge.count > sum(beside))
        if adds and len(nodes | ends) <= _MOST_NODES:
            chosen.append(edge)
            nodes |= ends
    return sorted(chosen, key=lambda edge: -edge.count)


def _ring_order(relations: list[Relation]) -> list[int]:
    """Move one node at a time while that shortens the chords, which also undoes most crossings."""
    pairs = {(edge.source, edge.target) for edge in relations}
    order = list(dict.fromkeys(at for edge in relations for at in (edge.source, edge.target)))

    def length(ring: list[int]) -> int:
        places = {node: place for place, node in enumerate(ring)}
        steps = (abs(places[first] - places[second]) for first, second in pairs)
        return sum(min(step, len(ring) - step) for step in steps)

    shortest, before = length(order), math.inf
    while shortest < before:
        before = shortest
        for old, new in permutations(range(len(order)), 2):
            moved = order.copy()
            moved.insert(new, moved.pop(old))
            if (own := length(moved)) < shortest:
                order, shortest = moved, own
    return order


def _node(entity: Entity, place: int, lines: int, most: int) -> Node:
    """The ring runs down the left side and up the right."""
    left = place < lines
    line = place if left else 2 * lines - 1 - place
    reach = _RADIUS * math.sqrt(1 - 0.97 * ((2 * line + 1) / lines - 1) ** 2)
    kind = next((kind for kind, types in _KINDS.items() if entity.type in types), "other names")
    x, radius = _WIDTH / 2 + (-reach if left else reach), 4 + 6 * math.sqrt(entity.documents / most)
    return Node(entity, _COLORS[kind], round(x, 1), _LINE * (line + 0.5), round(radius, 1), left)


def _edge(relation: Relation, nodes: dict[int, Node], earlier: list[Edge], lines: int, most: int) -> Edge:
    """A curve that bows toward the middle, and further for each earlier one between the same nodes."""
    source, target = nodes[relation.source], nodes[relation.target]
    start, end = complex(source.x, source.y), complex(target.x, target.y)
    middle = (start + end) / 2
    inward = complex(_WIDTH, _LINE * lines) / 2 - middle
    across = (end - start) / abs(end - start) * 1j
    if (round((across.conjugate() * inward).real, 3), across.imag) < (0, 0):
        across = -across
    twins = Counter(frozenset((edge.source, edge.target)) for edge in earlier)[frozenset((source, target))]
    # Longer chords bow more, so that they nest, and a short arrow needs room for its verb.
    bow = min(0.7 * abs(inward), max(0.2 * _LINE + 0.7 * abs(end - start), 2.6 * _LINE * bool(relation.verb)))
    bend = middle + across * (bow + _LINE * twins)
    end += (bend - end) / abs(bend - end) * (target.radius + 2)
    path = "M{:.1f},{:.1f}Q{:.1f},{:.1f} {:.1f},{:.1f}".format(
        *(part for point in (start, bend, end) for part in (point.real, point.imag))
    )
    points = ((1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end for t in (0.5, 0.4, 0.6, 0.3, 0.7))
    spots = ((round(point.real, 1), round(point.imag, 1)) for point in points)
    label = next((spot for spot in spots if relation.verb and _is_free(spot, relation.verb, earlier)), None)
    return Edge(relation, source, target, path, round(0.8 + 3.2 * relation.count / max(most, 4), 1), label)


def _is_free(spot: tuple[float, float], verb: str, edges: list[Edge]) -> bool:
    return all(
        abs(spot[1] - edge.label[1]) > 2 * _LETTER
        or abs(spot[0] - edge.label[0]) > _LETTER * (len(verb) + len(edge.relation.verb) + 1) / 2
        for edge in edges
        if edge.label
    )
