"""What a clustering found. Row, group, family and subgroup numbers all count from 1."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gemsift.results.entities import Entity, EntityGraph
from gemsift.results.review import Review
from gemsift.results.structures import BlockMatrix, Taxon

#: The columns of the assignments that come before the input's.
OWN_COLUMNS = ("row", "group", "group_name", "family", "subgroup", "confidence", "note")
#: The note of a row that a condition did not pick.
LEFT_OUT = "left out by --where"
#: A number, or as text a date in ISO form or a level.
type Value = float | str


@dataclass(frozen=True)
class Estimate:
    """A share from 0 to 1 or a mean, with its 95% interval. What too few rows cannot give is None.

    Attributes:
        level: The level whose share this is, and `count` the rows that have it. None for a mean.
        overall: The same figure over all grouped rows.
    """

    level: str | None
    count: int | None
    value: Value | None
    low: Value | None
    high: Value | None
    overall: Value | None


@dataclass(frozen=True)
class Outcome(Estimate):
    """A group's outcome: the rate of a yes, the mean of a quantity, or the share of its commonest level.

    Attributes:
        measure: "rate", "mean" or "shares".
        rows: The group's rows that have an outcome.
        levels: For "shares", every level's.
        prefix: With `suffix`, the unit of a mean.
    """

    column: str
    measure: str
    rows: int
    levels: tuple[Estimate, ...] = ()
    prefix: str = ""
    suffix: str = ""


@dataclass(frozen=True)
class Quote:
    """An example document as it is shown: its title, if it has one, and a passage of the rest.

    Attributes:
        sentence: Its place in the row, from 1, if sentences were grouped.
        pinned: Whether a guide chose it.
    """

    title: str | None
    text: str
    row: int = 0
    sentence: int | None = None
    pinned: bool = False


@dataclass(frozen=True)
class Subgroup:
    """A part of a large group, numbered within it, largest first."""

    subgroup: int
    name: str
    size: int
    terms: tuple[str, ...]
    examples: tuple[int, ...]
    quotes: tuple[Quote, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Excerpt:
    """A sentence of a summary, and the row that it was taken from."""

    row: int
    text: str


@dataclass(frozen=True)
class GroupSentiment:
    """A mean score from -1 to 1, and three shares from 0 to 1, over the `records` that were scored."""

    mean: float
    negative: float
    neutral: float
    positive: float
    records: int


@dataclass(frozen=True)
class Group:
    """One group of documents.

    Attributes:
        size: Its records. If sentences were grouped, a record counts once in each of its themes.
        terms: The words that set the group apart, strongest first.
        frequent_terms: The words that most of its documents hold.
        examples: Row numbers of distinct typical documents, the medoid first.
        stability: Mean Jaccard overlap with the closest group found on resampled documents.
        family: Its family's number, or None when there are too few groups to need families.
        outcome: None unless an outcome column was named.
        words: After co-clustering, the words that belong with it, commonest in its documents first.
        key: Names the group in a guide, whatever its name and number become.
        quotes: One for each example of a group of documents.
        summary: Sentences that cover what its documents keep saying, the best first. Its quotes show none.
        sentiment: None for a table's segment, or for a language that is not covered.
        entities: On request, the named entities that set it apart, with its documents that hold each.
    """

    group: int
    name: str
    size: int
    terms: tuple[str, ...]
    frequent_terms: tuple[str, ...]
    examples: tuple[int, ...]
    stability: float
    family: int | None
    subgroups: tuple[Subgroup, ...]
    outcome: Outcome | None = None
    words: tuple[str, ...] | None = field(default=None, repr=False)
    key: str = field(default="", repr=False, kw_only=True)
    quotes: tuple[Quote, ...] = field(default=(), repr=False, kw_only=True)
    summary: tuple[Excerpt, ...] = field(default=(), repr=False, kw_only=True)
    sentiment: GroupSentiment | None = field(default=None, repr=False, kw_only=True)
    entities: tuple[Entity, ...] | None = field(default=None, repr=False, kw_only=True)


@dataclass(frozen=True)
class Family:
    """Related groups, gathered to keep a long list readable."""

    family: int
    name: str
    size: int
    groups: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class DocumentMap:
    """Positions in the unit square for a sample of the distinct documents.

    Attributes:
        rows: (points,) row numbers or, if sentences were grouped, those of the sentences' table.
        positions: (points, 2) coordinates. Only nearness has meaning.
        anchors: (groups, 2) where each group's label belongs, in group order.
    """

    rows: NDArray[np.int64]
    positions: NDArray[np.float32]
    anchors: NDArray[np.float32]


@dataclass(frozen=True)
class Run:
    """What was read, and how it was grouped.

    Attributes:
        source: The input, for display, with no folders: "requests.csv", "3 files".
        rows: Records read.
        grouped: Records that have a group.
        distinct: Distinct texts, or a table's distinct rows, among those.
        fitted: Distinct texts, or a table's rows, that the groups were learned from.
        set_aside: Each reason for leaving a record without a group, and its count.
        languages: Names of the languages found, commonest first.
        k: The number of groups asked for, or None if it was found from the data.
        where: The condition that picked the rows, if any.
        unit: "document" or "sentence". With sentences, `distinct` and `fitted` count those.
    """

    source: str
    rows: int
    grouped: int
    distinct: int
    fitted: int
    set_aside: Mapping[str, int]
    languages: tuple[str, ...]
    encoder: str
    k: int | None
    seed: int
    version: str
    method: str = "graph"
    where: str | None = None
    unit: str = "document"


@dataclass(frozen=True, eq=False, repr=False)
class Grouping:
    """Everything that the report shows.

    Attributes:
        groups: Largest first.
        families: Largest first; empty with 20 groups or fewer.
        assignments: One row a record: `row`, `group`, `group_name`, `family`, `subgroup`,
            `confidence` and `note`, each null where it does not apply, then the input's columns.
        texts: Each record's text; "" where it has none.
        sentences: If sentences were grouped, one row for each: `row`, `sentence`, `group`, `group_name`,
            `family`, `subgroup`, `confidence`, `note` and `text`. A record's `group` is then its main theme.
        columns: Each input column's role: "text", "described" or "ignored".
        notes: Sentences on how the input was read and on the limits of the result.
        taxonomy: The root of the groups' tree, if the method gives one.
        matrix: The picture of co-clusters, if the method groups words too.
        graph: On request, the entities and their relations.
    """

    groups: tuple[Group, ...]
    families: tuple[Family, ...]
    assignments: pl.DataFrame
    texts: pl.Series
    sentences: pl.DataFrame | None
    map: DocumentMap
    columns: Mapping[str, str]
    notes: tuple[str, ...]
    run: Run
    review: Review
    taxonomy: Taxon | None = None
    matrix: BlockMatrix | None = None
    graph: EntityGraph | None = None
