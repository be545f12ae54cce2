"""Tags, entities and subject-verb-object triples against gold annotation, and speed against spaCy's `pipe`.

Both sides start from raw text with en_core_web_sm, and are scored on character offsets. `pipe` runs with
its defaults, in one process and in two.
"""

from common import chosen, by_name, best_time, header, load, options, show  # isort: skip

import gzip
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import conllu
import polars as pl
import spacy

import gemsift
from gemsift.language.parsing import parse
from gemsift.language.pipelines import load_pipeline
from gemsift.language.relations import find_triples

MODEL = "en_core_web_sm"
# The model's OntoNotes labels as wikigold's four. Dates and amounts have none.
LABELS = {"PERSON": "PER", "ORG": "ORG"} | dict.fromkeys(("GPE", "LOC", "FAC"), "LOC")
LABELS |= dict.fromkeys(("NORP", "EVENT", "WORK_OF_ART", "PRODUCT", "LANGUAGE", "LAW"), "MISC")
PIPE = "import spacy, sys, csv; t = [r[0] for r in csv.reader(open(sys.argv[1]))][1:]; "
PIPE += f"[doc.to_json() for doc in spacy.load('{MODEL}').pipe(t)]"


def treebank(data, split, most):
    """Each sentence's text, and its words by id, each with its `start` in the text."""
    with gzip.open(data / "pos_ewt" / f"{split}.conllu.gz", "rt", encoding="utf-8") as stream:
        trees = conllu.parse(stream.read())[:most]
    for tree in trees:
        text, at, words = tree.metadata["text"], 0, {}
        for word in tree.filter(id=lambda number: isinstance(number, int)):
            word["start"] = text.index(word["form"], at)
            at, words[word["id"]] = word["start"] + len(word["form"]), word
        yield text, words


def wikigold(data, most):
    """The sentences, and the set of (sentence, start, end, label)."""
    with gzip.open(data / "ner_wikigold" / "wikigold.conll.gz", "rt", encoding="utf-8") as stream:
        blocks = [block for block in stream.read().strip().split("\n\n") if "-DOCSTART-" not in block]
    texts, gold = [], []
    for row, block in enumerate(blocks[:most]):
        text, before = "", "O"
        for word, tag in map(str.split, block.splitlines()):
            if tag != "O":
                start = gold.pop()[1] if tag == before else len(text)
                gold.append((row, start, len(text) + len(word), tag[2:]))
            text, before = f"{text}{word} ", tag
        texts.append(text.strip())
    return texts, set(gold)


def gold_triples(words):
    """(subject, verb, object) ids by the treebank's enhanced dependencies.

    These give the subjects that conjuncts share or that a verb controls, and what a relative pronoun stands
    for. A verb pairs each nsubj with each obj, and each obl:agent with each nsubj:pass.
    """
    roles = defaultdict(lambda: defaultdict(list))
    for number, word in words.items():
        for relation, head in word["deps"] or ():
            if head in words and words[head]["upos"] == "VERB":
                roles[head][relation.removesuffix(":xsubj")].append(number)
    return {
        (subject, verb, thing)
        for verb, own in roles.items()
        for doer, done in (("nsubj", "obj"), ("obl:agent", "nsubj:pass"))
        for subject in own[doer]
        for thing in own[done]
    }


def found_triples(words, sentences):
    """Ours, as ids of the gold words. The treebank heads a name by its first word, and spaCy by its last."""

    def gold_id(sentence, at):
        start = sentence.start + sentence.words[at].start
        word = max((word for word in words.values() if word["start"] <= start), key=lambda w: w["start"])
        return word["head"] if word["deprel"].startswith("flat") else word["id"]

    return {
        tuple(gold_id(sentence, at) for at in (triple.subject.head, triple.verb, triple.object.head))
        for sentence in sentences
        for triple in find_triples(sentence)
        if not triple.oblique
    }


def scores(found, gold):
    right = len(found & gold)
    return right / len(found), right / len(gold), 2 * right / (len(found) + len(gold))


def tags(arguments):
    texts, trees = zip(*treebank(arguments.data, arguments.split, arguments.most), strict=True)
    words = [(row, word) for row, tree in enumerate(trees) for word in tree.values()]
    nlp, pipeline = spacy.load(MODEL), load_pipeline(MODEL)
    seconds, docs = best_time(lambda: list(nlp.pipe(texts, disable=["ner"])), 1)
    theirs = {(row, w.idx, w.text): (w.pos_, w.tag_) for row, doc in enumerate(docs) for w in doc}
    own_seconds, parsed = best_time(lambda: list(parse(texts, pipeline, entities=False)), 1)
    ours = {
        (row, sentence.start + w.start, w.text): (w.pos, w.tag)
        for row, sentences in enumerate(parsed)
        for sentence in sentences
        for w in sentence.words
    }
    header(f"tags, pos_ewt {arguments.split}", "UPOS accuracy", "Penn accuracy", "seconds")
    for name, found, time in (("gemsift", ours, own_seconds), ("pipe, without ner", theirs, seconds)):
        pairs = [(found.get((row, w["start"], w["form"]), ("", "")), w) for row, w in words]
        right = [sum(own[at] == w[key] for own, w in pairs) for at, key in enumerate(("upos", "xpos"))]
        show(name, *(f"{count / len(words):.4f}" for count in right), time)


def entities(arguments):
    texts, gold = wikigold(arguments.data, arguments.most)
    nlp, pipeline = spacy.load(MODEL), load_pipeline(MODEL)

    def ours(syntax):
        return [
            (row, *sentence.bounds(entity), entity.label)
            for row, sentences in enumerate(parse(texts, pipeline, syntax=syntax))
            for sentence in sentences
            for entity in sentence.entities
        ]

    def theirs(disable):
        docs = enumerate(nlp.pipe(texts, disable=disable))
        return [(row, e.start_char, e.end_char, e.label_) for row, doc in docs for e in doc.ents]

    header("entities, ner_wikigold", "precision", "recall", "F", "seconds")
    for name, run in {
        "gemsift": lambda: ours(True),
        "pipe": lambda: theirs([]),
        "gemsift, entities only": lambda: ours(False),
        "pipe, ner only": lambda: theirs(nlp.pipe_names[:-1]),
    }.items():
        seconds, found = best_time(run, 1)
        show(name, *scores({(*at, LABELS[label]) for *at, label in found if label in LABELS}, gold), seconds)


def triples(arguments):
    texts, trees = zip(*treebank(arguments.data, arguments.split, arguments.most), strict=True)
    parsed = enumerate(parse(texts, load_pipeline(MODEL)))
    found = {(row, *own) for row, sentences in parsed for own in found_triples(trees[row], sentences)}
    gold = {(row, *own) for row, tree in enumerate(trees) for own in gold_triples(tree)}
    header("triples", "gold", "precision", "recall", "F")
    show(f"pos_ewt {arguments.split}", len(gold), *scores(found, gold))


def speed(arguments):
    """gemsift does more than `pipe` here: it also finds relations and key phrases, and writes JSON."""
    nlp = spacy.load(MODEL)
    gemsift.annotate(["The first call loads the model."])
    header("set", "documents", "annotate, s", "pipe, s", "pipe, 2 processes, s", "command, s", "script, s")
    for name, count in (("banking77", 200), ("banking77", 5000), ("bbc_news", 150)):
        texts = load(arguments.data, name)["text"].head(min(count, arguments.most or count)).to_list()
        with tempfile.TemporaryDirectory() as folder:
            pl.DataFrame({"text": texts}).write_csv(path := Path(folder) / "texts.csv")
            commands = (["-m", "gemsift", "annotate", path, "--jobs", "2"], ["-c", PIPE, path])
            runs = [lambda texts=texts: gemsift.annotate(texts, jobs=2)]
            runs += [lambda n=n, texts=texts: list(nlp.pipe(texts, n_process=n)) for n in (1, 2)]
            runs += [
                lambda own=own: subprocess.run([sys.executable, *own], capture_output=True, check=True)
                for own in commands
            ]
            show(name, len(texts), *(best_time(run, 1)[0] for run in runs))


def main():
    parts = by_name(tags, entities, triples, speed)
    parser = options(__doc__, (), parts)
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="the rules were set on dev")
    parser.add_argument("--most", type=int, help="use only so many sentences or documents")
    arguments = parser.parse_args()
    for part in chosen(arguments, parts):
        part(arguments)


if __name__ == "__main__":
    main()
