"""The main job: documents or a table in, named groups out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from gemsift.compute.forks import fork_safe
from gemsift.features.space import preload_views
from gemsift.jobs.assign import Model
from gemsift.jobs.documents import group_documents
from gemsift.jobs.guiding.linking import Linked, open_guide
from gemsift.jobs.options import PathLike, as_kinds, as_names, checked_jobs, with_paths
from gemsift.jobs.outputs import check_folder
from gemsift.jobs.request import Progress, Settings
from gemsift.jobs.requesting import Named, make_request
from gemsift.jobs.result import Result
from gemsift.jobs.settings import checked_grammar, checked_settings
from gemsift.jobs.working import working
from gemsift.reading import Data, Records, read_records


@fork_safe
def cluster(
    data: Data,
    *,
    output: PathLike | None = None,
    records: bool = True,
    xlsx: bool = False,
    text: str | Sequence[str] = (),
    use: str | Sequence[str] = (),
    id: str | None = None,
    ignore: str | Sequence[str] = (),
    outcome: str | None = None,
    prior: str | None = None,
    kind: Mapping[str, str] | str | Sequence[str] = (),
    where: str | None = None,
    unit: str | None = None,
    guide: PathLike | Result | None = None,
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
    scheduler: str | None = None,
    client: Any = None,
    progress: Progress | None = None,
) -> Result:
    """Find the groups in some documents or in a table, and name them.

    The result depends on the records, the options and the seed alone: not on row order or threads.

    Args:
        data: A path, a list of paths, a list of texts, or a pandas, Polars, Arrow or Dask table.
        output: A folder to write the report and the other files to.
        records: False leaves every record, quote and id out of the report, so that it can be shared.
        xlsx: Also write the results as a workbook.
        text: The column or columns of text to group by.
        use: The other column or columns to group by. With neither this nor `text`, a column of prose forms
            the groups; if there is none, the table's columns do.
        id: The column that identifies a record.
        ignore: Columns to leave alone.
        outcome: A column to describe the groups by. It never moves a record.
        prior: A partly filled column of known groups. Its rows keep their groups, and those their names.
        kind: Kinds for columns, such as {"zip": "category"} or "zip=category". Detected when left out.
        where: Group only the rows that meet a condition, such as "rating <= 3".
        unit: "document", or "sentence" to find themes in sentences and count a record in each of its themes.
        guide: A guide.toml, or an earlier result, whose groups and corrections are to be kept.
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
        scheduler: The address of a Dask scheduler, whose workers are to read and assign the records.
        client: A `dask.distributed.Client`, in place of `scheduler`.
        progress: Called with a few words as each stage starts and, in a long one, with how far it has come.

    Raises:
        InputError: A mistake in the data or the options.
    """
    progress = progress or _quiet
    settings = checked_settings(k, method, encoder, vectors is not None, language, stop_words, seed, stemmer)
    settings = replace(
        settings,
        wording=replace(settings.wording, grammar=checked_grammar(pos, entities, noun_phrases, model)),
    )
    folder = None if output is None else Path(output).expanduser()
    linked = None
    if guide is not None:
        linked = guide.linked() if isinstance(guide, Result) else open_guide(Path(guide).expanduser(), folder)
    named = Named(
        as_names(text), as_names(use), id, as_names(ignore), outcome, prior, as_kinds(kind), where, unit
    )
    workers = checked_jobs(jobs)

    with working(workers, scheduler, client, progress):
        progress("Reading")
        if not named.use:
            preload_views(settings.views)  # Reading leaves a core idle.
        read = read_records(with_paths(data), skip=folder)
        if folder is not None:
            check_folder(folder, read.files)
        result = _group(read, named, settings, vectors, workers, progress, linked)
        if folder is None:
            return result
        progress("Writing the report")
        return replace(result, notes=(*result.notes, *result.save(folder, records=records, xlsx=xlsx)))


@fork_safe
def _group(
    records: Records,
    named: Named,
    settings: Settings,
    vectors: Any,
    jobs: int | None,
    progress: Progress,
    linked: Linked | None,
) -> Result:
    with working(jobs):
        request = make_request(records, named, settings, vectors, linked)
        job = group_documents
        if request.columns.table or not request.columns.text:
            from gemsift.jobs.tables import segment_table  # Text should not wait for GEM to be imported.

            job = segment_table
        sorter, codebook, grouping = job(request, progress)
    labels = grouping.assignments["group"].fill_null(0).to_numpy()
    again = partial(_group, records, named, replace(settings, k=None), vectors, jobs, _quiet)
    return Result(
        labels,
        Model(sorter, codebook),
        grouping,
        grouping.notes,
        records.files,
        linked.path if linked else None,
        again,
    )


def _quiet(stage: str) -> None:
    pass
