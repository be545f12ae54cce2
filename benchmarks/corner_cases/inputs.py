"""Inputs of any size: texts joined from sets that took no part in tuning, and drawn Gaussians."""

import pickle
from functools import cached_property

import polars as pl
from common import load

import gemsift

ABSTRACTS = ("scifact", "med", "cranfield")
# Words taken from each of the two abstracts that make a document.
WORDS = 40
GROUPS = 8


class Inputs:
    def __init__(self, data, folder):
        self.data, self.folder = data, folder

    @cached_property
    def abstracts(self):
        parts = [load(self.data, name).select("text", label=pl.lit(name)) for name in ABSTRACTS]
        return pl.concat(parts).with_columns(pl.col("text").str.replace_all(r"\s+", " "))

    def documents(self, size):
        """Columns `text` and `label`, which is the source."""
        from scale import joined_pairs

        openings = self.abstracts.with_columns(pl.col("text").str.split(" ").list.head(WORDS).list.join(" "))
        labels = openings.sample(size, with_replacement=True, seed=0)["label"]
        return joined_pairs(openings, size).with_columns(labels)

    def reviews(self, size):
        from scale import joined_pairs

        return joined_pairs(load(self.data, "sentiment_sentences"), size)

    def topics(self, size):
        """Sentences, a hundred to a `topic`."""
        return self.reviews(size).with_columns(topic=pl.int_range(size) // 100)

    def table(self, size):
        from gem_speed import overlapping

        return pl.DataFrame(overlapping(size, 8, GROUPS, 8)[0])

    def labellings(self, size):
        row = pl.int_range(size)
        return pl.select(label=row % GROUPS, group=(row + (row.hash(0) % 4 == 0)) % GROUPS + 1)

    def csv(self, kind, size):
        path = self.folder / f"{kind}{size}.csv"
        if not path.exists():
            getattr(self, kind)(size).write_csv(path)
        return path

    def pickled(self, kind, size):
        """A file of an estimator's X and y."""
        path = self.folder / f"{kind}{size}.pickle"
        if not path.exists():
            path.write_bytes(pickle.dumps(self._arrays(kind, size)))
        return path

    def _arrays(self, kind, size):
        if kind == "table":
            return self.table(size).to_numpy(order="c"), None
        if kind == "texts":
            documents = self.documents(size)
            return documents["text"].to_list(), documents["label"].rank("dense").to_numpy() - 1
        if kind == "vectors":
            weights, labels = pickle.loads(self.pickled("weights", size).read_bytes())
            return gemsift.LSI(100).fit_transform(weights).astype(float), labels
        from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

        if kind == "weights":
            counts, labels = pickle.loads(self.pickled("counts", size).read_bytes())
            return TfidfTransformer().fit_transform(counts), labels
        texts, labels = pickle.loads(self.pickled("texts", size).read_bytes())
        most = {"counts": None, "narrow": 1000}[kind]
        counter = CountVectorizer(stop_words="english", min_df=2, max_features=most, dtype=float)
        return counter.fit_transform(texts), labels
