"""Search and deduplication beside TF-IDF, a bi-encoder and SemHash.

QGFAST_SEARCH_SIZE is the number of sentences, and QGFAST_SEARCH_SPLIT=dev uses the data that
settings are chosen on. QGFAST_BENCH_CACHE names a folder that keeps the bi-encoder's vectors.
"""

import os
import subprocess
import sys
import time

import numpy as np
import pytest
import search_peers
import search_texts
from scipy.sparse import issparse
from sklearn.feature_extraction.text import TfidfVectorizer

import qgfast
from qgfast.search import duplicates, pairing
from qgfast.search.collection import Reader
from qgfast.search.effort import Effort
from qgfast.search.hits import Hits
from qgfast.search.neighbours import Neighbours
from qgfast.search.vectors import LENGTH, TextVectors

SIZE = int(os.environ.get("QGFAST_SEARCH_SIZE", 30_000))
SPLIT = os.environ.get("QGFAST_SEARCH_SPLIT", "test")
PEER_SIZE = 2000  # the slow peers' sentences; fewer distractors can only help them
WRONG_SHARES = (0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.15, 0.25, 0.5)


@pytest.fixture(scope="module")
def model():
    return qgfast.load(os.environ.get("QGFAST_SEARCH_MODEL"))


@pytest.fixture(scope="module")
def sentences(data):
    return search_texts.sentences(data, SIZE)


def own_vectors(model, texts):
    return TextVectors.shipped().encode(model.parse(texts)).astype(np.float32) / LENGTH


def semhash(model, texts):
    """SemHash over qgfast's text vectors, in the place of its own static ones."""
    from semhash import SemHash

    return SemHash.from_embeddings(own_vectors(model, texts), texts, model=None)


def cosines(queries, vectors):
    products = queries @ vectors.T
    return products.toarray() if issparse(products) else products


def test_finding_a_questions_duplicate(data, model, report):
    right, left, pairs = search_texts.questions(data, half=int(SPLIT == "test"))
    texts = right + left
    number = {text: row for row, text in enumerate(texts)}
    asked, wanted = np.array([[number[text] for text in pair] for pair in pairs]).T
    peers = {
        "TF-IDF": TfidfVectorizer().fit_transform(texts),
        "bi-encoder": search_peers.bi_encoder(texts),
    }
    queries = [texts[row] for row in asked]
    for pool, size in (("right-hand", len(right)), ("all", len(texts))):
        index, lists = qgfast.Index.build(texts[:size], model), {"qgfast": [[]] * len(queries)}
        for top_k in (10, 11):  # a query that is in the pool finds itself too
            rows = np.flatnonzero((asked < size) == (top_k == 11))
            for row, hits in zip(
                rows, index.search([queries[r] for r in rows], top_k), strict=True
            ):
                lists["qgfast"][row] = [hit.index for hit in hits]
        for name, vectors in peers.items():
            near = Hits.of_matrix(cosines(vectors[asked], vectors[:size]), 11)
            lists[name] = near.found.reshape(-1, 11)
        backend = semhash(model, texts[:size]).index.backend
        lists["SemHash"] = [found for found, _ in backend.query(own_vectors(model, queries), 11)]
        for name, found in lists.items():
            others = [[n for n in row if n != own] for row, own in zip(found, asked, strict=True)]
            first, tenth = (
                np.mean([n in row[:k] for n, row in zip(wanted, others, strict=True)])
                for k in (1, 10)
            )
            label = f"{len(pairs):,} duplicates among {size:,} ({pool}): {name}"
            report(label, f"top 1 {first:.3f}, top 10 {tenth:.3f}")


def by_cosine(vectors, count):
    """Deduplicate the last `count` rows by exact cosine, keeping all before them."""
    size, blocks = vectors.shape[0], []
    for start in range(size - count, size, 256):
        products = cosines(vectors[start : start + 256], vectors)
        products[~np.tri(*products.shape, k=start - 1, dtype=bool)] = -np.inf
        blocks.append(Hits.of_matrix(products, 20).shifted(start))
    hits = Hits.join(blocks)

    def group(least):
        kept = np.arange(size)
        for text, other, _ in zip(*hits.where(hits.values >= least), strict=True):
            if kept[text] == text and kept[other] == other:
                kept[text] = other
        return kept

    return hits, group


def by_semhash(model, texts, count):
    hits, _ = by_cosine(own_vectors(model, texts), count)  # only to place the thresholds
    number, system = {text: row for row, text in enumerate(texts)}, semhash(model, texts)
    result = system.self_deduplicate(0.5)

    def group(least):  # thresholds must come in rising order
        result.rethreshold(float(np.clip(least, result.threshold, 1)))
        first = {number[item.record]: number[item.duplicate_of] for item in result.filtered}
        return np.array([first.get(number[text], number[text]) for text in texts])

    return hits, group


def by_model(model, texts, count):
    """Deduplicate as `Model.deduplicate` does, scoring only the last `count` texts' candidates."""
    collection, vectors = Reader.of(model).read(texts, Effort())
    judge = pairing.Judge(model, collection, collection)
    near = pairing.earlier_candidates(vectors, duplicates.CANDIDATES, Effort())
    hits = judge.scored(near.where(near.queries >= len(texts) - count))
    return hits, lambda least: duplicates.settle(hits, len(texts), least, judge.scored).kept


def test_planted_rewrites(data, model, sentences, report):
    """A paraphrase is merged if it joins its source, and an edit if it joins any text."""
    items = search_texts.planted(data, SPLIT)
    texts, roles = [item.text for item in items], np.array([item.role for item in items])
    sources, count = [texts.index(item.source) for item in items], len(items)
    harmful, few = np.isin(roles, ("harmful", "light")), sentences[:PEER_SIZE]

    def shares(kept):
        joined, own = (np.bincount(kept)[kept] > 1)[-count:], kept[-count:]
        merged = (own == own[sources])[roles == "paraphrase"].mean()
        return joined[harmful].mean(), merged, joined[roles == "light"].mean()

    systems = {
        "qgfast": by_model(model, sentences + texts, count),
        "TF-IDF": by_cosine(TfidfVectorizer().fit_transform(sentences + texts), count),
        "bi-encoder": by_cosine(np.vstack([*map(search_peers.bi_encoder, (few, texts))]), count),
        "SemHash": by_semhash(model, [*dict.fromkeys(few), *texts], count),
    }
    for name, (hits, group) in systems.items():
        size, best = len(group(0.5)), np.zeros(count)
        for rows in (hits.queries, hits.found):
            inside = rows >= size - count
            np.maximum.at(best, rows[inside] - (size - count), hits.values[inside])
        bars = np.quantile(best[harmful], 1 - np.array(WRONG_SHARES[::-1]))
        curve = np.array(sorted(shares(group(bar))[:2] for bar in bars))
        label = f"{count:,} planted in {size - count:,}: {name}"
        report(label, "  ".join(f"{wrong:.1%}:{merged:.1%}" for wrong, merged in curve))
        report("  paraphrases merged at 5% wrong merges", f"{np.interp(0.05, *curve.T):.1%}")
    wrong, merged, light = shares(systems["qgfast"][1](model.threshold))
    figure = f"paraphrases {merged:.1%}, harmful edits {wrong:.1%}, light ones {light:.1%}"
    report("qgfast merges at its default", figure)


@pytest.mark.parametrize("kind", ["sentences", "templates"])
def test_the_dedupe_command(kind, sentences, tmp_path, report):
    templates = (f"Order {1_000_000 + n} has shipped and will arrive soon." for n in range(SIZE))
    (tmp_path / "in.txt").write_text("\n".join(sentences if kind == "sentences" else templates))
    command = [sys.executable, "-m", "qgfast", "dedupe", tmp_path / "in.txt", "-j", "2"]
    if path := os.environ.get("QGFAST_SEARCH_MODEL"):
        command += ["--model", path]
    start = time.perf_counter()
    process = subprocess.Popen([*command, "-o", tmp_path / "out.txt"])
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    kept = (tmp_path / "out.txt").read_bytes().count(b"\n")
    figure = f"{seconds:.0f} s, {cpu:.0f} CPU s, {usage.ru_maxrss / 1e6:.2f} GB, {kept:,} kept"
    report(f"dedupe {SIZE:,} {kind} on two threads", figure)


def test_indexing_and_one_query(model, sentences, tmp_path, report):
    search_peers.encode(sentences[:8])
    start = time.process_time()
    search_peers.encode(sample := sentences[:: SIZE // 400])
    peer = len(sample) / (time.process_time() - start)
    start = time.process_time()
    index = qgfast.Index.build(sentences, model)
    rate = SIZE / (time.process_time() - start)
    report(f"indexing {SIZE:,}", f"{rate:,.0f} texts/s, {rate / peer:.0f} x the bi-encoder")
    index.save(tmp_path / "index.qg")
    start = time.process_time()
    index = qgfast.load(tmp_path / "index.qg")
    size = (tmp_path / "index.qg").stat().st_size
    report("  opening it", f"{time.process_time() - start:.1f} CPU s, {size / 1e6:,.0f} MB")
    seconds = []
    for text in sample[:200]:
        start = time.process_time()
        index.search(text.rsplit(" ", 1)[0])
        seconds.append(time.process_time() - start)
    report("  one query", f"median {1000 * np.median(seconds):.1f} CPU ms")


def test_the_neighbour_libraries(model, sentences, report):
    """Each on one thread, which is the only way in which a graph comes out the same each time."""
    import faiss
    from usearch.index import Index

    rows = TextVectors.shipped().encode(model.parse(sentences))
    asked = np.arange(0, SIZE, SIZE // 500)
    rows, queries = np.delete(rows, asked, axis=0), rows[asked]
    width, floats = rows.shape[1], rows.astype(np.float32)
    exact = Hits.of_matrix(queries.astype(np.float32) @ floats.T, 5)
    likely = exact.where(exact.values >= 0.45 * LENGTH**2)

    def cells():
        held = Neighbours.empty(width).extended(rows)
        return lambda: Hits.join(held.nearest(queries, 5, pairing.BUDGET)).found.reshape(-1, 5)

    def usearch():
        graph = Index(ndim=width, metric="cos", dtype="i8", expansion_add=40, expansion_search=64)
        graph.add(np.arange(len(rows)), rows, threads=1)
        return lambda: graph.search(queries, 5, threads=1).keys

    def faiss_graph():
        faiss.omp_set_num_threads(1)
        kind = faiss.ScalarQuantizer.QT_8bit_direct_signed
        graph = faiss.IndexHNSWSQ(width, kind, 16, faiss.METRIC_INNER_PRODUCT)
        graph.hnsw.efSearch = 64
        graph.train(floats[:10])
        graph.add(floats)
        return lambda: graph.search(queries.astype(np.float32), 5)[1]

    for name, build in {
        "Faiss IVF": cells,
        "USearch HNSW": usearch,
        "Faiss HNSW": faiss_graph,
    }.items():
        start = time.process_time()
        search = build()
        built = time.process_time()
        found = search()
        costs = (built - start) / len(rows), (time.process_time() - built) / len(queries)
        recall = (found[likely.queries] == likely.found[:, None]).any(axis=1).mean()
        figure = f"add {costs[0] * 1e6:.0f} µs, query {costs[1] * 1e6:.0f} µs, recall {recall:.3f}"
        report(f"{name} over {SIZE:,}", figure)
