"""The parts of a saved model that read text."""

from typing import Any

import numpy as np

from gemsift.clustering.levels import Subgroups
from gemsift.clustering.rule import Rule
from gemsift.features.documents import Preparation
from gemsift.features.keywords import Keywords
from gemsift.features.pairs import Pairs
from gemsift.features.space import LSI, STATIC, Space, View
from gemsift.features.static import DIMENSIONS
from gemsift.features.vocabulary import Vocabulary
from gemsift.language.grammar import Grammar
from gemsift.language.numbering import split_lines
from gemsift.language.terms import Analyzer
from gemsift.results.model import Sorter
from gemsift.storage import Contents


def store_space(preparation: Preparation, space: Space) -> Contents:
    manifest = {
        **preparation.analyzer.as_json(),
        **({"grammar": preparation.grammar.as_json()} if preparation.grammar else {}),
        "subject": sorted(preparation.subject),
        "banned": preparation.banned,
        "sentences": preparation.sentences,
        "views": [{"name": view.name, "weight": view.weight} for view in space.views],
    }
    arrays = {
        "stems": np.frombuffer("".join(f"{stem}\n" for stem in space.vocabulary.stems).encode(), np.uint8),
        "idf": space.vocabulary.idf,
        "pair_hashes": space.pairs.hashes,
        "pair_idf": space.pairs.idf,
        "boilerplate": preparation.boilerplate,
        "term_axes": space.term_axes,
        "axes": space.axes,
    }
    for at, view in enumerate(space.views):
        arrays |= {f"means_{at}": view.means, f"probe_{at}": view.probe}
    return Contents(manifest, arrays)


def restore_space(stored: Contents) -> tuple[Preparation, Space]:
    manifest, take = stored.manifest, stored.take
    stems = split_lines(take("stems", np.uint8, None).tobytes())
    term_axes = take("term_axes", np.float32, len(stems), None)
    widths: dict[Any, int] = {LSI: term_axes.shape[1], STATIC: DIMENSIONS}
    analyzer = Analyzer.from_json(manifest)
    views = tuple(
        View(
            str(view["name"]),
            take(f"means_{at}", np.float32, len(analyzer.languages), widths.get(view["name"])),
            float(view["weight"]),
            take(f"probe_{at}", np.float32, None),
        )
        for at, view in enumerate(manifest["views"])
    )
    if not views:
        raise ValueError("it lacks views")
    axes = take("axes", np.float32, sum(view.means.shape[1] for view in views), None)
    grammar = Grammar.from_json(manifest["grammar"]) if "grammar" in manifest else None
    hashes = take("pair_hashes", np.uint64, None)
    pairs = Pairs(hashes, take("pair_idf", np.float32, len(hashes)))
    return (
        Preparation(
            analyzer,
            take("boilerplate", np.uint64, None),
            grammar,
            frozenset(map(str, manifest["subject"])),
            tuple(map(str, manifest["banned"])),
            bool(manifest["sentences"]),
        ),
        Space(Vocabulary(stems, take("idf", np.float32, len(stems))), pairs, term_axes, views, axes),
    )


def store_sorter(sorter: Sorter) -> Contents:
    arrays = {
        "centres": sorter.rule.centres,
        "term_scores": sorter.rule.term_scores,
        "subgroup_centres": sorter.subgroups.centres,
        "subgroup_owners": sorter.subgroups.owners,
    }
    keywords = sorter.keywords
    manifest = {
        "sharpness": sorter.rule.sharpness,
        "keywords": list(zip(keywords.phrases, keywords.labels, keywords.strengths, strict=True)),
        "loose_below": sorter.loose_below,
    }
    return store_space(sorter.preparation, sorter.space) | Contents(manifest, arrays)


def restore_sorter(stored: Contents, count: int, pins: tuple[Any, Any]) -> Sorter:
    preparation, space = restore_space(stored)
    take, width = stored.take, space.axes.shape[1]
    owners = take("subgroup_owners", np.int64, None, within=range(count))
    rule = Rule(
        take("centres", np.float32, width, count),
        take("term_scores", np.float32, len(space.vocabulary.stems) + len(space.pairs.idf), count),
        float(stored.manifest["sharpness"]),
    )
    subgroups = Subgroups(take("subgroup_centres", np.float32, len(owners), width), owners)
    rows = [
        (str(phrase), int(label), float(strength)) for phrase, label, strength in stored.manifest["keywords"]
    ]
    keywords = Keywords(*zip(*rows, strict=True))
    if not set(keywords.labels) <= set(range(count)):
        raise ValueError("its keywords do not fit its groups")
    return Sorter(preparation, space, rule, subgroups, *pins, keywords, float(stored.manifest["loose_below"]))
