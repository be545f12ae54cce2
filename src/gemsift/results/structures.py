"""What only some methods find: a tree over the groups, or a group of words for each. Numbers count from 1."""

from dataclasses import dataclass

from gemsift.compute.arrays import Floats


@dataclass(frozen=True)
class Taxon:
    """A node of a taxonomy. A leaf is one group, under the group's own name.

    Attributes:
        size: The records beneath it.
        terms: The words that set it apart from its siblings; for a leaf, the group's. The root has none.
        groups: The rising numbers of the groups beneath it.
        children: Largest first.
    """

    name: str
    size: int
    terms: tuple[str, ...]
    groups: tuple[int, ...]
    children: tuple[Taxon, ...] = ()


@dataclass(frozen=True, eq=False)
class BlockMatrix:
    """The document x word matrix with both sides in the order of their groups, reduced to a grid.

    Documents are equally tall, and a word is as wide as the number of documents that hold it.

    Attributes:
        groups: The group numbers, in the order drawn.
        row_edges: (groups + 1,) from 0 to 1, where each group's documents start, then the end.
        column_edges: The same for its words.
        densities: (rows, columns) how much of a cell is filled, as a multiple of what it would be if
            words had nothing to do with documents.
        peak: A density above 1 that few cells pass.
        documents: With `words`, the shape of the matrix before it was reduced.
    """

    groups: tuple[int, ...]
    row_edges: Floats
    column_edges: Floats
    densities: Floats
    peak: float
    documents: int
    words: int
