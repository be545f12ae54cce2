"""How documents are grouped: find the regions of the neighbour graph, then learn a rule for them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.clustering.agreement import jaccard_stability
from gemsift.clustering.centroids import centres, keep_groups, nearest_centres, polish
from gemsift.clustering.enclaves import branch_stability, find_enclaves
from gemsift.clustering.material import Found, Material
from gemsift.clustering.methods import GEM, GRAPH, run_method
from gemsift.clustering.rule import Rule, learn_rule
from gemsift.clustering.skeleton import (
    LEAVES,
    Skeleton,
    average,
    best_count,
    build_skeleton,
    inner_skeleton,
    link_count,
    round_count,
    smooth_axes,
)
from gemsift.compute.arrays import Floats, Ints, unit_rows
from gemsift.compute.blocks import map_items
from gemsift.compute.sparse import group_sums, sparse_product
from gemsift.features.neighbours import Neighbours, nearest_neighbours
from gemsift.features.shared_terms import rerank
from gemsift.features.space import Features

# Each resample holds the share of distinct documents that a bootstrap draw would.
_RESAMPLES, _RESAMPLE_SHARE = 8, 0.65
# Of more documents than this, fewer resamples find the same groups.
_MANY, _RESAMPLES_OF_MANY = 3000, 5
# Other methods take longer, so they are run again on fewer.
_METHOD_RESAMPLES = 3
# The most groups that are found unasked: half the leaves.
_MOST_FOUND = LEAVES // 2
# So many near documents are looked at for each neighbour that is kept.
_CANDIDATES = 2
# In a smaller collection, a shared term is as often an accident.
_LEAST_RERANKED = 1000
_DOCUMENTS_A_GROUP = 3
_POLISH_ROUNDS = 3
# "You cannot turn it off" means more beside its neighbours. At 0.45, a record's themes run together.
_CONTEXT = 0.3


@dataclass(frozen=True, eq=False)
class Partition:
    """Groups of the documents that were learned from, numbered from 0.

    Attributes:
        labels: (documents,) what the rule gives, unless a group would be empty or the method says otherwise.
        stability: (groups,) mean Jaccard overlap with the best match in each resample.
        vectors: (documents, dimensions) reduced vectors, and `averaged` the same after averaging.
        tree: With `word_labels`, as in `Found`.
    """

    rule: Rule
    labels: Ints
    stability: Floats
    vectors: Floats
    averaged: Floats
    neighbours: Neighbours
    tree: Floats | None = None
    word_labels: Ints | None = None


@dataclass(frozen=True, eq=False)
class Graph:
    """Distinct documents in random order, linked with their neighbours. Every method starts from this.

    Attributes:
        counts: (documents, stems) the terms' counts. The first columns of the features' weights match them.
        vectors: The features' vectors, reduced.
        fine: Whether narrower groups are wanted than those of whole documents.
    """

    features: Features
    counts: Callable[[], csr_matrix]
    neighbours: Neighbours
    vectors: Floats
    fine: bool

    @staticmethod
    def of(features: Features, counts: Callable[[], csr_matrix], holders: csr_matrix | None = None) -> Graph:
        """`counts` is called only for the methods that need them.

        For sentences, `holders` (sentences, records) says which records hold each.
        """
        links = link_count(len(features.vectors))
        vectors = features.vectors if holders is None else _in_context(features.vectors, holders)
        # Enough neighbours that a resample still has `links` of them.
        count = -(-3 * links // 2)
        if holders is None and len(vectors) >= _LEAST_RERANKED:
            candidates = nearest_neighbours(vectors, _CANDIDATES * count)
            neighbours = rerank(candidates, features.weights, count)
        else:
            neighbours = nearest_neighbours(vectors, count)
        reduced = smooth_axes(vectors, neighbours.graph(links))
        return Graph(features, cache(counts), neighbours, reduced, holders is not None)

    @property
    def term_weights(self) -> csr_matrix:
        return self.features.weights[:, : self.counts().shape[1]]

    @property
    def link_count(self) -> int:
        return link_count(len(self.vectors))

    @cached_property
    def links(self) -> csr_matrix:
        """The graph of all the neighbours that are known."""
        return self.neighbours.graph(self.neighbours.rows.shape[1])

    def inner_skeleton(self, rows: Ints, parts: int) -> Skeleton:
        return inner_skeleton(self.vectors, self.neighbours, rows, parts)

    def averaged(self, rows: Ints) -> Floats:
        """These rows' vectors, averaged over their links with each other."""
        documents = len(self.vectors)
        return average(
            self.vectors[rows], self.neighbours.graph(link_count(documents), rows), round_count(documents)
        )

    def count(self, seed: int) -> int:
        """The number of groups that the documents hold."""
        return _count(self._skeletons(None, seed)[1], len(self.vectors), self.fine)

    def partition(
        self,
        k: int | None,
        seed: int,
        method: str = GRAPH,
        known: Ints | None = None,
        *,
        resample: bool = True,
    ) -> Partition:
        """Find k groups, or as many as there are. With GEM, a document's `known` group, unless -1, stays.

        Unless it may `resample`, a method that needs no resamples leaves the stabilities at NaN.
        """
        everyone = np.arange(len(self.vectors))
        known = np.full(len(everyone), -1) if known is None else known
        if method == GRAPH:
            averaged, cores, stability = self._by_tree(k, seed)
            found = Found(cores)
        else:
            # The tree gives every method its number of groups: on documents, BIC asks for hundreds.
            k, averaged = k or max(self.count(seed), int(known.max()) + 1), self.averaged(everyone)
            if method == GEM:
                # Like the other methods, it is imported only when it is asked for.
                from gemsift.clustering.gem.documents import group_vectors

                cores, stability = group_vectors(self.vectors, averaged, known, k, seed, resample)
                found = Found(cores)
            else:
                material = Material(
                    self.counts(), self.term_weights, unit_rows(self.vectors), averaged, k, seed
                )
                found = run_method(method, material)
                stability = (
                    self._stability(method, material, found.labels) if resample else np.full(k, np.nan)
                )
                known = found.labels  # The method's own answer is not refined; the rule only imitates it.
        rule, fitted = learn_rule(self.features, found.labels, self.links, known)
        labels = keep_groups(
            np.where(known < 0, rule.scores(self.features).argmax(axis=1), known), fitted, len(stability)
        )
        return Partition(
            rule, labels, stability, self.vectors, averaged, self.neighbours, found.tree, found.word_labels
        )

    def adopt(self, labels: Ints, seed: int) -> Partition:
        """Groups that were settled elsewhere. Their stability is how well they are found unaided."""
        count = int(labels.max()) + 1
        samples, skeletons = self._skeletons(count, seed)
        cuts = map_items(lambda skeleton: skeleton.cut(count), skeletons[1:])
        rule = learn_rule(self.features, labels, self.links, labels)[0]
        stability = jaccard_stability(labels, samples[1:], cuts, count)
        return Partition(rule, labels, stability, self.vectors, skeletons[0].vectors, self.neighbours)

    def _skeletons(self, k: int | None, seed: int) -> tuple[list[Ints], list[Skeleton]]:
        """The rows of the whole and of each resample, and the tree of each."""
        documents, leaves = len(self.vectors), max(LEAVES, 2 * (k or 0))
        samples = [np.arange(documents), *_resamples(documents, seed)]
        return samples, map_items(lambda rows: build_skeleton(self.averaged(rows), leaves), samples)

    def _by_tree(self, k: int | None, seed: int) -> tuple[Floats, Ints, Floats]:
        """The averaged vectors, their labels, and each group's stability."""
        samples, skeletons = self._skeletons(k, seed)
        count = k or _count(skeletons, len(self.vectors), self.fine)
        cuts = map_items(lambda skeleton: skeleton.cut(count), skeletons)
        best, cores = _tightest(skeletons[0].vectors, samples, cuts)
        others = [at for at in range(1, len(samples)) if at != best]
        stability = jaccard_stability(
            cores, [samples[at] for at in others], [cuts[at] for at in others], count
        )
        if k is None:
            links = self.neighbours.graph(self.link_count)
            enclaves = find_enclaves(skeletons[0], self.features.vectors, links, cores)
            if enclaves.max() >= 0:
                cores = np.where(enclaves < 0, cores, count + enclaves)
                stability = np.append(stability, branch_stability(enclaves, samples[1:], skeletons[1:]))
        return skeletons[0].vectors, cores, stability

    def _stability(self, method: str, material: Material, labels: Ints) -> Floats:
        samples = _resamples(len(labels), material.seed)[:_METHOD_RESAMPLES]
        parts = (replace(material.take(rows), averaged=self.averaged(rows)) for rows in samples)
        return jaccard_stability(
            labels, samples, [run_method(method, part).labels for part in parts], material.k
        )


def _in_context(vectors: Floats, holders: csr_matrix) -> Floats:
    """Each sentence, drawn a little toward the others of its records."""
    others = sparse_product(holders, sparse_product(holders.T.tocsr(), vectors))
    others -= np.diff(holders.indptr)[:, None].astype(np.float32) * vectors
    accompanied = holders @ (np.bincount(holders.indices, minlength=holders.shape[1]) - 1) > 0
    return unit_rows(vectors + np.float32(_CONTEXT) * unit_rows(others) * accompanied[:, None])


def _tightest(averaged: Floats, samples: list[Ints], cuts: list[Ints]) -> tuple[int, Ints]:
    """Carry each sample's groups over to all the documents, and keep those that cohere best.

    The first sample is the whole. A greedy tree can join the wrong pair early; one of several seldom does.
    """
    count = int(cuts[0].max()) + 1

    def carry(at: int) -> tuple[float, Ints]:
        labels = nearest_centres(averaged, centres(averaged[samples[at]], cuts[at], count))
        labels = keep_groups(labels, cuts[0], count)
        return float(np.linalg.norm(group_sums(averaged, labels, count), axis=1).sum()), labels

    coherences, options = zip(*map_items(carry, range(len(cuts))), strict=True)
    best = int(np.argmax(coherences))
    return best, polish(averaged, options[best], count, _POLISH_ROUNDS)


def _resamples(documents: int, seed: int) -> list[Ints]:
    generator, size = np.random.default_rng(seed), max(1, round(_RESAMPLE_SHARE * documents))
    count = _RESAMPLES if documents <= _MANY else _RESAMPLES_OF_MANY
    return [generator.permutation(documents)[:size] for _ in range(count)]


def _count(skeletons: list[Skeleton], documents: int, fine: bool) -> int:
    """The best number of groups by the mean curve of all the skeletons, which is steadier than any one."""
    if documents <= _DOCUMENTS_A_GROUP:
        return 1
    shortest = min(len(skeleton.explained) for skeleton in skeletons)
    explained = np.mean([skeleton.explained[:shortest] for skeleton in skeletons], axis=0)
    return best_count(explained, documents, 2, min(_MOST_FOUND, documents // _DOCUMENTS_A_GROUP), fine)
