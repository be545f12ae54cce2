"""The report's graph of entities."""

from dataclasses import replace
from itertools import combinations

from gemsift.report import render_report
from gemsift.report.relations import draw_graph
from gemsift.results.entities import Entity, EntityGraph, Relation

OVERLAPS = """() => {
    const box = (element) => element.getBoundingClientRect();
    const names = [...document.querySelectorAll(".network g text")].map(box);
    const frame = box(document.querySelector(".sideways"));
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const outside = (a) => a.left < frame.left || a.right > frame.right;
    return names.filter((a) => outside(a) || names.some((b) => a !== b && meet(a, b))).length;
}"""


def tangle(size, text="Name"):
    entities = tuple(Entity(f"{text} {at}", ("ORG", "PERSON")[at % 2], size - at) for at in range(size))
    relations = tuple(
        Relation(a, b, "triple" if a % 3 else "co-occurrence", text if a % 3 else "", a * b % 7 + 1, 1, text)
        for a, b in combinations(range(size), 2)
    )
    return EntityGraph(entities, relations, size)


def test_a_large_graph_is_cut_to_its_strongest_edges():
    drawing = draw_graph(tangle(60))
    assert len(drawing.nodes) <= 24
    assert len(drawing.edges) == 36
    assert {edge.relation.count for edge in drawing.edges} <= {6, 7}


def test_a_triple_makes_its_own_co_occurrence_redundant():
    both = (Relation(0, 1, "co-occurrence", "", 2, 1, "s"), Relation(1, 0, "triple", "hire", 2, 1, "s"))
    assert [edge.relation.verb for edge in draw_graph(replace(tangle(2), relations=both)).edges] == ["hire"]


def test_a_graph_without_edges_says_so(single):
    assert "relates two entities" in render_report(replace(single, graph=tangle(1)))
    assert 'id="relations"' not in render_report(single)


def test_the_graph_is_legible_inert_and_fits_a_phone_and_paper(open_report, single, hostile_text):
    graph = tangle(40, hostile_text)
    groups = (replace(single.groups[0], entities=graph.entities[:2]),)
    page = open_report(replace(single, graph=graph, groups=groups))
    assert page.evaluate("window.ran") is None
    assert page.evaluate(OVERLAPS) == 0
    links = page.locator(".network a").evaluate_all("(links) => links.map((a) => a.href.baseVal)")
    rows = page.locator(".statements tbody tr").evaluate_all("(rows) => rows.map((row) => `#${row.id}`)")
    assert sorted(links) == sorted(rows) != []
    for width, media in ((360, "screen"), (690, "print")):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(media=media)
        assert page.evaluate("document.documentElement.scrollWidth") == width
