"""Each document's lemmas, tags, entities, relations and key phrases."""

import io
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from gemsift.compute.arrays import offsets_of
from gemsift.compute.blocks import threads
from gemsift.compute.forks import fork_safe
from gemsift.describe.entities import GraphBuilder
from gemsift.describe.key_phrases import key_phrases
from gemsift.errors import InputError
from gemsift.features.corpus import gather_corpus
from gemsift.jobs.options import (
    PathLike,
    as_names,
    checked_choices,
    checked_jobs,
    checked_stemmer,
    with_paths,
)
from gemsift.language.conllu import CONLLU_MARK
from gemsift.language.detection import detect_languages
from gemsift.language.facts import read_facts
from gemsift.language.lexicons import lexicon
from gemsift.language.parsing import parse
from gemsift.language.pipelines import Pipeline, load_pipeline, model_for
from gemsift.language.stemmers import word_stemmer
from gemsift.language.tokens import tokenize
from gemsift.reading import Data, Records, choose_columns, join_texts, read_records
from gemsift.results.annotations import Annotations, Record, entity_fields, relation_fields, sentence_fields
from gemsift.results.entities import GRAPH_MARK
from gemsift.storage import write_files
from gemsift.targets import opening, refuse_foreign, refuse_overwriting

_JSONL, _CONLLU, _GRAPHML = "jsonl", "conllu", "graphml"
_SENTENCES, _ENTITIES, _RELATIONS, _PHRASES = _PARTS = ("sentences", "entities", "relations", "key_phrases")
# How a file of each kind starts if gemsift wrote it.
_OPENINGS = {
    _JSONL: re.compile(rb'\{"row":1,"model":'),
    _CONLLU: re.compile(CONLLU_MARK.encode()),
    _GRAPHML: re.compile(rb"(?s).*" + GRAPH_MARK),
}
_OTHER_FORMATS = frozenset({".csv", ".tsv", ".xlsx", ".parquet", ".xml", ".html", ".gz", ".graphml"})
# Documents from which the language is judged.
_LANGUAGE_SAMPLE = 20_000


@fork_safe
def annotate(
    data: Data,
    *,
    output: PathLike | None = None,
    format: str | None = None,
    graph: PathLike | None = None,
    only: str | Sequence[str] = (),
    text: str | Sequence[str] = (),
    id: str | None = None,
    model: PathLike | None = None,
    language: str | None = None,
    stemmer: str = "snowball",
    jobs: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Annotations:
    """Annotate each document with a spaCy model.

    Args:
        data: A path, a list of paths, a list of texts, or a table.
        output: A file to write the records to.
        format: "jsonl" or "conllu". By default, as the file's name says.
        graph: A file to write the relations to, as GraphML.
        only: Some of "sentences", "entities", "relations" and "key_phrases". The rest is not computed.
        text: The column or columns of text. Detected when left out.
        id: A column to copy into each record.
        model: A spaCy model's name or folder; by default the small one for the language.
        language: An ISO 639-1 code. Detected when left out.
        stemmer: What gives each token's `stem`: "snowball", "porter", "lemma" or "none".
        jobs: Processes to use; all cores by default.

    Raises:
        MissingExtraError: spaCy or the model is not installed.
    """
    progress, stemmer = progress or (lambda stage: None), checked_stemmer(stemmer)
    file, graph_file = (None if path is None else Path(path).expanduser() for path in (output, graph))
    format = checked_format(format, file)
    parts = _checked_parts(only, format, graph_file)
    progress("Reading")
    records = read_records(with_paths(data))
    _check_outputs([(file, format), (graph_file, _GRAPHML)], records.files)
    columns = choose_columns(records.table, text=as_names(text), id=id, need_text=True)
    joined = join_texts(records.table, columns.text)
    texts = joined.set(records.problems.is_not_null(), "").to_list()
    with threads(checked_jobs(jobs)):
        code, remarks = _main_language(texts, records, language)
        pipeline = None if parts == [_PHRASES] else load_pipeline(model_for(code, model))
        annotator = _Annotator(pipeline, parts, word_stemmer(lexicon(code), stemmer), GraphBuilder())
        progress("Annotating")
        ids = None if columns.id is None else records.table[columns.id].cast(pl.String)
        stream = io.BytesIO()
        found = annotator.records(texts, ids, records.problems, language)
        sizes = [stream.write(_json_line(record)) for record in found]
    notes = (*records.notes, *columns.notes, *remarks)
    result = Annotations(stream.getvalue(), offsets_of(sizes), annotator.builder.graph(), notes)
    files = {file: encode(result, format)} if file else {}
    write_files(files | ({graph_file: result.graph.as_graphml()} if graph_file else {}))
    return result


def checked_format(format: str | None, file: Path | None) -> str:
    suffix = file.suffix.lower() if file else ""
    name = (_CONLLU if suffix == ".conllu" else _JSONL) if format is None else format.lower().replace("-", "")
    if name not in (_JSONL, _CONLLU):
        raise InputError(f"--format: there is no format {format!r}. Choose jsonl or conllu.")
    if file and suffix in {*_OTHER_FORMATS, ".jsonl", ".conllu"} - {f".{name}"}:
        raise InputError(f"The annotations are {name}, so {file.name} would mislead. Name a .{name} file.")
    return name


def encode(annotations: Annotations, format: str) -> bytes:
    return annotations.as_conllu() if format == _CONLLU else annotations.jsonl


@dataclass(frozen=True, eq=False)
class _Annotator:
    pipeline: Pipeline | None
    parts: list[str]
    stem: Callable[[str], str]
    builder: GraphBuilder

    def records(
        self, texts: list[str], ids: pl.Series | None, problems: pl.Series, language: str | None
    ) -> Iterator[Record]:
        phrases = key_phrases(texts, language=language) if _PHRASES in self.parts else None
        model = self.pipeline and f"{Path(self.pipeline.name).name} {self.pipeline.version}"
        for at, (parsed, problem) in enumerate(zip(self._parsed(texts), problems, strict=True)):
            record = {"row": at + 1, "model": model, **({} if ids is None else {"id": ids[at]}), **parsed}
            if phrases is not None:
                record[_PHRASES] = phrases[at]
            yield record | ({"note": problem} if problem else {})

    def _parsed(self, texts: list[str]) -> Iterator[Record]:
        if self.pipeline is None:
            yield from ({} for _ in texts)
            return
        parts = self.parts
        syntax, entities = (own in parts or _RELATIONS in parts for own in (_SENTENCES, _ENTITIES))
        for row, sentences in enumerate(parse(texts, self.pipeline, syntax=syntax, entities=entities), 1):
            record: Record = {}
            if _SENTENCES in parts:
                record[_SENTENCES] = [sentence_fields(sentence, self.stem) for sentence in sentences]
            if _ENTITIES in parts:
                record[_ENTITIES] = list(entity_fields(sentences, syntax))
            if _RELATIONS in parts:
                self.builder.add(row, facts := read_facts(sentences))
                record[_RELATIONS] = list(relation_fields(row, facts))
            yield record


def _json_line(record: Record) -> bytes:
    line = json.dumps(record, ensure_ascii=False, separators=(",", ":"), check_circular=False)
    # JSON allows these as they are, but they would steer a terminal or break a line.
    return re.sub("[\x7f-\x9f\u2028\u2029]", lambda odd: f"\\u{ord(odd[0]):04x}", line).encode() + b"\n"


def _checked_parts(only: str | Sequence[str], format: str, graph: Path | None) -> list[str]:
    parts = checked_choices(only, _PARTS, "--only") or list(_PARTS)
    for asked, part, option in ((format == _CONLLU, _SENTENCES, "CoNLL-U"), (graph, _RELATIONS, "--graph")):
        if asked and part not in parts:
            raise InputError(f"{option} needs {part}. Add that to --only.")
    return parts


def _main_language(texts: list[str], records: Records, language: str | None) -> tuple[str, list[str]]:
    """Its code, and a note if there are others."""
    if language is not None:
        return lexicon(language).code, []
    sample = gather_corpus(texts, records.readable, None, 0).texts[:_LANGUAGE_SAMPLE]
    main, *others = map(lexicon, detect_languages(tokenize(sample)))
    note = (
        f"Some documents are in {' or '.join(other.name for other in others)}, but all were read as "
        f"{main.name}. Annotate each language's documents on their own."
    )
    return main.code, [note] if others else []


def _check_outputs(outputs: list[tuple[Path | None, str]], inputs: Sequence[Path]) -> None:
    named = [(path, kind) for path, kind in outputs if path]
    if len({os.path.realpath(path) for path, _ in named}) < len(named):
        raise InputError("-o and --graph name the same file. Give each its own.")
    refuse_overwriting([path for path, _ in named], inputs)
    for path, kind in named:
        refuse_foreign(path, partial(_is_ours, kind), f"a {kind} file of gemsift annotate")


def _is_ours(kind: str, path: Path) -> bool:
    return bool(_OPENINGS[kind].match(opening(path, 256)))
