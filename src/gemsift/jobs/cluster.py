"""The main job: documents or a table in, named groups out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gemsift.clustering.methods import GEM, GRAPH
from gemsift.compute.blocks import threads
from gemsift.compute.forks import fork_safe
from gemsift.errors import InputError
from gemsift.jobs.assign import Model
from gemsift.jobs.documents import group_documents
from gemsift.jobs.options import (
    PathLike,
    as_kinds,
    as_names,
    checked_grammar,
    checked_jobs,
    checked_settings,
    with_paths,
)
from gemsift.jobs.outputs import check_folder
from gemsift.jobs.request import Progress, Request
from gemsift.jobs.result import Result
from gemsift.jobs.tables import segment_table
from gemsift.reading import Columns, Data, choose_columns, read_records
from gemsift.reading.measurements import learn_known, read_outcome


@fork_safe
def cluster(
    data: Data,
    *,
    output: PathLike | None = None,
    text: str | Sequence[str] = (),
    use: str | Sequence[str] = (),
    id: str | None = None,
    ignore: str | Sequence[str] = (),
    outcome: str | None = None,
    prior: str | None = None,
    kind: Mapping[str, str] | str | Sequence[str] = (),
    k: int | None = None,
    method: str | None = None,
    encoder: PathLike | None = "static",
    vectors: Any = None,
    language: str | None = None,
    stop_words: Iterable[str] | PathLike | None = None,
    stemmer: str = "snowball",
    pos: str | Sequence[str] = (),
    entities: bool = False,
    noun_phrases: bool = False,
    model: PathLike | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Find the groups in some documents or in a table, and name them.

    The result depends on the records, the options and the seed alone: not on row order or threads.

    Args:
        data: A path, a list of paths, a list of texts, or a pandas, Polars or Arrow table.
        output: A folder to write the report and the other files to.
        text: The column or columns of text to group by.
        use: The other column or columns to group by. With neither this nor `text`, a column of prose forms
            the groups; if there is none, the table's columns do.
        id: The column that identifies a record.
        ignore: Columns to leave alone.
        outcome: A column to describe the groups by. It never moves a record.
        prior: A partly filled column of known groups. Its rows keep their groups, and those their names.
        kind: Kinds for columns, such as {"zip": "category"} or "zip=category". Detected when left out.
        k: Exactly this many groups. Found from the data when left out.
        method: "graph" is the default for text, and "gem" for a table or with a `prior`. For the others, see
            docs/choosing.md.
        encoder: "static", "none", or a transformer's hub name or folder.
        vectors: Your own vectors, one row a record, to group by in place of gemsift's.
        language: An ISO 639-1 code. Detected when left out.
        stop_words: The words to drop, or a file of them, in place of `gemsift.stop_words(language)`.
        stemmer: "snowball", "porter", "lemma" for dictionary forms, or "none".
        pos: Keep only these parts of speech, such as "noun,propn". This and the next two need spaCy.
        entities: Treat each named entity as one term, list each group's, and find their relations.
        noun_phrases: Name the groups by grammatical noun phrases.
        model: A spaCy model's name or folder; by default the small one for the language.
        seed: Chooses the sample and the resamples.
        jobs: Threads to use; all cores by default.
        progress: Called with a few words as each stage starts.

    Raises:
        InputError: A mistake in the data or the options.
    """
    progress = progress or (lambda stage: None)
    settings = checked_settings(k, method, encoder, vectors is not None, language, stop_words, seed, stemmer)
    grammar = checked_grammar(pos, entities, noun_phrases, model)
    folder = None if output is None else Path(output).expanduser()

    progress("Reading")
    records = read_records(with_paths(data), skip=folder)
    if folder is not None:
        check_folder(folder, records.files)
    columns = choose_columns(
        records.table,
        text=as_names(text),
        use=as_names(use),
        id=id,
        ignore=as_names(ignore),
        outcome=outcome,
        prior=prior,
        kinds=as_kinds(kind),
        need_text=vectors is not None,
    )
    if grammar and not columns.text:
        raise InputError("--pos, --entities and --noun-phrases need a column of text. Name one with --text.")
    settings = replace(settings, method=_method_for(settings.method, columns), grammar=grammar)
    known = learn_known(records.table, columns.prior, records.problems.is_null())
    described, remarks = read_outcome(records.table, columns)
    notes = (*records.notes, *columns.notes, *known.notes, *remarks)
    request = Request(records, columns, bool(as_names(use)), known, described, vectors, settings, notes)

    with threads(checked_jobs(jobs)):
        job = group_documents if columns.text and not columns.table else segment_table
        sorter, codebook, grouping = job(request, progress)

    labels, notes = grouping.assignments["group"].fill_null(0).to_numpy(), grouping.notes
    result = Result(labels, Model(sorter, codebook), grouping, notes, records.files)
    if folder is None:
        return result
    progress("Writing the report")
    return replace(result, notes=(*notes, *result.save(folder)))


def _method_for(method: str, columns: Columns) -> str:
    """The method asked for or, for "", the default."""
    needs_gem = bool(columns.table) or columns.prior is not None
    if needs_gem and method not in ("", GEM):
        what = "take --prior" if columns.prior else "group by a table's columns"
        raise InputError(f"--method {method} cannot {what}. Leave it out, or name the text with --text.")
    return method or (GEM if needs_gem else GRAPH)
