"""Do the names fit their groups? Compares gemsift's with BERTopic's, both given the true k.

The score is the share of documents whose nearest name is their own group's, by an encoder that neither
run used. BERTopic runs with k-means, since HDBSCAN takes no k. Its runs and the vectors are cached.
"""

import json

from common import CACHE, ENGLISH, header, load, options, show  # isort: skip

import numpy as np
from sentence_transformers import SentenceTransformer

import gemsift

JUDGE, PEER_ENCODER = "sentence-transformers/all-MiniLM-L12-v2", "sentence-transformers/all-MiniLM-L6-v2"
JUDGED_DOCUMENTS = 2000


def cached_vectors(file, encode):
    if not (CACHE / file).exists():
        np.save(CACHE / file, encode())
    return np.load(CACHE / file)


def bertopic_groups(name, texts, k):
    path = CACHE / f"{name}-bertopic.json"
    if not path.exists():
        from bertopic import BERTopic
        from sklearn.cluster import KMeans

        vectors = cached_vectors(f"{name}-peer.npy", lambda: SentenceTransformer(PEER_ENCODER).encode(texts))
        model = BERTopic(hdbscan_model=KMeans(k, random_state=0))
        labels = model.fit_transform(texts, vectors)[0]
        names = [" ".join(model.topic_labels_[topic].split("_")[1:]) for topic in range(k)]
        path.write_text(json.dumps([labels, names]))
    return json.loads(path.read_text())


def compare(judge, name, table):
    texts, k = table["text"].to_list(), table["label"].n_unique()
    rows = np.random.default_rng(0).permutation(len(texts))[:JUDGED_DOCUMENTS]
    documents = cached_vectors(f"{name}-judge.npy", lambda: judge.encode([texts[row] for row in rows]))

    def score(labels, names):
        nearest = (documents @ judge.encode(names, normalize_embeddings=True).T).argmax(axis=1)
        return float(np.mean(nearest == np.asarray(labels)[rows]))

    result = gemsift.cluster(texts, k=k)
    names = [group.name for group in result.groups]
    words = float(np.mean([len(name.split()) for name in names]))
    return score(result.labels - 1, names), score(*bertopic_groups(name, texts, k)), words


def main():
    arguments = options(__doc__, ENGLISH).parse_args()
    CACHE.mkdir(exist_ok=True)
    judge, scores = SentenceTransformer(JUDGE), []
    header("set", "gemsift", "BERTopic", "words in a gemsift name")
    for name in arguments.sets:
        scores.append(compare(judge, name, load(arguments.data, name)))
        show(name, *scores[-1])
    show("**mean**", *np.mean(scores, axis=0))


if __name__ == "__main__":
    main()
