"""Summaries against sumy's LexRank, by ROUGE F at equal length and by time; and sentence splitting.

Both get the same budget of words, and fill it with whole sentences: LexRank in the order of its ranking,
passing over any that no longer fit. Since that can leave a few words unused, the scores are also given with
both summaries made twice as long and cut at exactly the budget. ROUGE is rouge-score's, with stemming and
with stop words. A topic's F is the mean over its references, and a set's the mean over its topics.

- summary_opinosis: 20 words, about the references' mean length. Each line is a record, grouped by topic.
- bbc_news: 40 words of an article's body, against its title and lead paragraph, which are taken out.
- bbc_titles: 30 words of the whole body, against the title.

LexRank runs as sumy documents it, with its English stemmer and stop words. NLTK's tokenizers need a download,
so it is given the sentences, and a regular expression for words.
"""

from common import chosen, best_time, header, load, options, show  # isort: skip

import gzip
import re
import subprocess
import sys
import tempfile
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
from icu4py.breakers import SentenceBreaker
from rouge_score.rouge_scorer import RougeScorer
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

import gemsift
from gemsift.language.sentences import split_sentences

WORD = re.compile(r"[^\W_]+(?:'\w+)?")
ARTICLES = 300


def opinosis(data, most):
    """A table of records with their topics, each topic's sentences, its references, and the budget."""
    topics = load(data, "summary_opinosis")[:most]
    gold = pl.read_csv(data / "summary_opinosis" / "summaries.csv.gz")
    lines = [[line.strip() for line in text.splitlines() if line.strip()] for text in topics["text"]]
    table = pl.DataFrame({"id": topics["id"], "text": lines}).explode("text")
    references = {name: gold.filter(id=name)["summary"].to_list() for name in topics["id"]}
    return table, dict(zip(topics["id"], lines, strict=True)), references, 20


def news(data, most, opening=2, budget=40):
    """The reference is an article's first `opening` paragraphs, and the text the rest."""
    articles = load(data, "bbc_news").unique("text", keep="first", maintain_order=True)
    articles = articles.sample(most or ARTICLES, seed=0)
    parts = {name: text.split("\n\n", opening) for name, text in articles.select("id", "text").rows()}
    parts = {name: own for name, own in parts.items() if len(own) > opening}
    table = pl.DataFrame({"id": list(parts), "text": [own[-1] for own in parts.values()]})
    sentences = {name: split_sentences([own[-1]]).texts for name, own in parts.items()}
    return table, sentences, {name: [" ".join(own[:-1])] for name, own in parts.items()}, budget


SETS = {"summary_opinosis": opinosis, "bbc_news": news, "bbc_titles": partial(news, opening=1, budget=30)}


def ours(table, budget):
    found = gemsift.summarize(table, text="text", by="id", words=budget, jobs=2)
    return dict(found.table.select("id", "summary").rows())


def lexrank(sentences):
    """Each topic's sentences, the best first."""
    summarizer = LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    tokenizer, ranked = SimpleNamespace(to_words=WORD.findall), {}
    for name, own in sentences.items():
        document = ObjectDocumentModel([Paragraph([Sentence(text, tokenizer) for text in own])])
        # sumy hands a callable count the sentences in the order of their ranks.
        summarizer(document, lambda best, name=name: ranked.setdefault(name, list(best)))
    return {name: [str(item.sentence) for item in own] for name, own in ranked.items()}


def fill(sentences, budget):
    chosen = []
    for sentence in sentences:
        if (length := len(WORD.findall(sentence))) <= budget:
            chosen.append(sentence)
            budget -= length
    return " ".join(chosen or sentences[:1])


@cache
def scorer():
    return RougeScorer(["rouge1", "rouge2"], use_stemmer=True)


def rouge(summaries, references, cut=None):
    """The mean length in words, ROUGE-1 and ROUGE-2."""
    rows = []
    for name, own in references.items():
        words = WORD.findall(summaries[name])[:cut]
        scores = [scorer().score(reference, " ".join(words)).values() for reference in own]
        rows.append([len(words), *np.mean([[score.fmeasure for score in pair] for pair in scores], axis=0)])
    length, *scores = np.mean(rows, axis=0).tolist()
    return f"{length:.1f}", *scores


def compare(arguments):
    header("set", "method", "words", "ROUGE-1", "ROUGE-2", "words, cut", "ROUGE-1, cut", "ROUGE-2, cut", "s")
    for name in arguments.sets:
        table, sentences, references, budget = SETS[name](arguments.data, arguments.topics or None)
        seconds, found = best_time(lambda t=table, b=budget: ours(t, b), 3)
        longer = ours(table, 2 * budget)
        show(name, "gemsift", *rouge(found, references), *rouge(longer, references, budget), seconds)
        seconds, ranked = best_time(lambda s=sentences: lexrank(s), 1)
        for method, orders, time in (("LexRank", ranked, seconds), ("first sentences", sentences, "")):
            found, longer = ({key: fill(own, n) for key, own in orders.items()} for n in (budget, 2 * budget))
            show(name, method, *rouge(found, references), *rouge(longer, references, budget), time)


def scale(arguments):
    """The command from start to finish. The large input is pairs of different requests."""
    requests = load(arguments.data, "banking77")
    first, second = (requests.sample(arguments.rows, with_replacement=True, seed=seed) for seed in (0, 1))
    inputs = {
        "summary_opinosis": (opinosis(arguments.data, None)[0], ["--by", "id"]),
        "bbc_news": (load(arguments.data, "bbc_news"), []),
        "requests, each": (first.with_columns(text=first["text"] + " " + second["text"]), []),
    }
    inputs["requests, by label"] = (inputs["requests, each"][0], ["--by", "label"])
    header("input", "rows", "command, s")
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "input.csv"), Path(folder, "summaries.jsonl")
        for name, (table, extra) in inputs.items():
            table.write_csv(source)
            command = [sys.executable, "-m", "gemsift", "summarize", source, "--text", "text", "-o", target]
            command += ["--jobs", "2", *extra]
            seconds, _ = best_time(lambda c=command: subprocess.run(c, check=True, capture_output=True), 1)
            show(name, table.height, seconds)


def splitting(arguments):
    """Boundaries inside the paragraphs of the test part of pos_ewt, whose sentences are joined by a space."""
    with gzip.open(arguments.data / "pos_ewt" / "test.conllu.gz", "rt", encoding="utf-8") as stream:
        parts = re.split(r"# new(?:par|doc)", stream.read())
    paragraphs = [own for part in parts if (own := re.findall(r"# text = (.*)", part))]
    texts = [" ".join(own) for own in paragraphs]
    gold = {
        (at, end - 1) for at, own in enumerate(paragraphs) for end in accumulate(len(s) + 1 for s in own[:-1])
    }

    def rules():
        found = split_sentences(texts)
        return list(zip(found.owners.tolist(), found.ends.tolist(), strict=True))

    def icu():
        ends = (accumulate(map(len, SentenceBreaker(text, "en@ss=standard"))) for text in texts)
        return [(at, len(texts[at][:end].rstrip())) for at, own in enumerate(ends) for end in own]

    def pattern():
        return [
            (at, gap.start()) for at, text in enumerate(texts) for gap in re.finditer(r"(?<=[.!?])\s", text)
        ]

    header("splitter", "precision", "recall", "F", "s")
    for name, split in (("gemsift", rules), ("ICU", icu), ("a stop and a space", pattern)):
        seconds, ends = best_time(split, 3)
        found = {(at, end) for at, end in ends if end < len(texts[at])}
        right = len(found & gold)
        show(name, right / len(found), right / len(gold), 2 * right / (len(found) + len(gold)), seconds)


def main():
    parts = {"rouge": compare, "scale": scale, "sentences": splitting}
    parser = options(__doc__, tuple(SETS), parts)
    parser.add_argument("--topics", type=int, help="only this many topics or articles")
    parser.add_argument("--rows", type=int, default=500_000, help="rows of the large input")
    arguments = parser.parse_args()
    for part in chosen(arguments, parts):
        part(arguments)


if __name__ == "__main__":
    main()
