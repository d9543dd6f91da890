import multiprocessing

import numpy as np
import pytest

from qgfast.search.hits import Hits
from qgfast.search.neighbours import Neighbours
from qgfast.search.vectors import LENGTH, to_integers

WIDTH, EVERYTHING = 64, 1 << 20


def vectors(count, seed=0):
    return to_integers(np.random.default_rng(seed).normal(size=(count, WIDTH)))


def grown(rows, *cuts, n_jobs=1):
    neighbours = Neighbours.empty(WIDTH)
    for part in np.split(rows, cuts):
        neighbours = neighbours.extended(part, n_jobs)
    return neighbours


def listed(blocks):
    queries, found, cosines = Hits.join(blocks)
    return list(zip(queries, found, np.rint(cosines * LENGTH**2), strict=True))


def brute_force(queries, rows, most, earlier=False):
    products = queries.astype(int) @ rows.astype(int).T
    return [
        (i, j, row[j])
        for i, row in enumerate(products)
        for j in np.argsort(-row[: i if earlier else None], kind="stable")[:most]
    ]


@pytest.mark.parametrize("cuts", [(), (40,), (150, 290), (110, 150, 160, 299)])
def test_a_full_budget_gives_the_exact_neighbours_however_the_rows_came(small_limits, cuts):
    rows, queries = vectors(300), vectors(40, seed=1)
    neighbours = grown(rows, *cuts)
    assert neighbours.cells
    assert listed(neighbours.nearest(queries, 4, EVERYTHING)) == brute_force(queries, rows, 4)
    assert listed(neighbours.nearest_earlier(3, EVERYTHING)) == brute_force(rows, rows, 3, True)


def test_exact_search_gives_ties_to_the_earlier_row():
    rows = np.tile(vectors(3), (200, 1))
    assert listed(grown(rows).nearest_earlier(2, 1)) == brute_force(rows, rows, 2, True)
    assert listed(grown(rows[:2]).nearest(rows[:1], 9, 1)) == brute_force(rows[:1], rows[:2], 9)


def test_a_small_budget_finds_near_copies_alike_on_any_number_of_threads(small_limits):
    rows = vectors(2000)
    queries = to_integers(rows + np.random.default_rng(1).normal(0, 10, rows.shape))
    one, three = (listed(grown(rows, n_jobs=n).nearest(queries, 1, 512, n)) for n in (1, 3))
    assert one == three
    assert np.mean([query == found for query, found, _ in one]) > 0.95


def test_the_budget_holds_when_every_vector_is_the_same(small_limits):
    import faiss

    neighbours, counts = grown(np.tile(vectors(1), (3000, 1))), faiss.cvar.indexIVF_stats
    counts.reset()
    hits = Hits.join(neighbours.nearest_earlier(2, 128))
    assert set(hits.queries) == set(range(1, 3000))
    assert 0 < counts.ndis <= 3000 * 128


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_fit_and_search(small_limits):
    def search():
        return listed(grown(vectors(500), n_jobs=2).nearest(vectors(70, 1), 2, 256, 2))

    expected, context = search(), multiprocessing.get_context("fork")
    child = context.Process(target=lambda: exit(search() != expected), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
