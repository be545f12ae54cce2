"""Names for the branches of a tree over the groups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gemsift.clustering.centroids import centres
from gemsift.compute.arrays import Floats, Ints
from gemsift.describe.branches import Branch, branch_of
from gemsift.describe.descriptions import Description
from gemsift.describe.names import Namer, distinct_names
from gemsift.describe.terms import top_terms
from gemsift.results.structures import Taxon

_ROOT_NAME = "All documents"
_TERMS = 10


def describe_branches(
    namer: Namer, vectors: Floats, labels: Ints, root: Branch, groups: Sequence[Description]
) -> dict[Branch, Description]:
    """Describe each branch against its siblings, from the top down. No two have the same name.

    Documents labelled -1 take no part. A leaf has the description of its group.
    """
    namer, taken = replace(namer, broad=True), {group.name_stems for group in groups}
    inner = {root: Description(_ROOT_NAME, frozenset(), (), (), ())}
    leaves: dict[Branch, Description] = {}
    above = [root]
    while above:
        level = [child for parent in above for child in parent.children]
        parents = np.repeat(np.arange(len(above)), [len(parent.children) for parent in above])
        leaves |= {branch: groups[branch.labels[0]] for branch in level if not branch.children}
        places = np.array([place for place, branch in enumerate(level) if branch.children], np.int64)
        above = [level[place] for place in places]
        if above:
            everyone, own = (np.append(branch_of(part, len(groups)), -1)[labels] for part in (level, above))
            # Leaves count as rivals for the terms, but are not named again.
            tops = top_terms(namer.words.presence, everyone, parents)
            tops = [tops[place] for place in places]
            points = centres(vectors, own, len(above))
            names = namer.name(own, tops, points, parents[places], [taken] * (int(parents.max()) + 1))
            for branch, name, top in zip(above, names, tops, strict=True):
                text = name.text or groups[branch.labels[0]].name
                terms = tuple(map(namer.words.term, top.distinguishing[:_TERMS].tolist()))
                inner[branch] = Description(text, name.stems, terms, (), ())
    texts = distinct_names([own.name for own in (*groups, *inner.values())])[len(groups) :]
    return leaves | {
        branch: replace(inner[branch], name=text) for branch, text in zip(inner, texts, strict=True)
    }


def build_taxonomy(branch: Branch, found: Mapping[Branch, Description], sizes: Ints, numbers: Ints) -> Taxon:
    """The branch as a reader meets it, given each label's size and group number."""
    children = (build_taxonomy(child, found, sizes, numbers) for child in branch.children)
    labels = list(branch.labels)
    return Taxon(
        found[branch].name,
        int(sizes[labels].sum()),
        found[branch].terms,
        tuple(sorted(numbers[labels].tolist())),
        tuple(sorted(children, key=lambda child: (-child.size, child.groups))),
    )
