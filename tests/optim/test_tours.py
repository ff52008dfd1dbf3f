import itertools

import numpy as np
import pytest

from playbench.errors import InputError, LimitError
from playbench.optim.tours import TOUR_ALGORITHMS, AntColony, Criterion, Genetic, Swarm, find_tour

SEARCHES = ["aco", "ga", "dpso"]


def length_of(costs, order, closed=True):
    return sum(costs[a, b] for a, b in itertools.pairwise([*order, *([0] * closed)]))


def plane(cities, seed=0):
    points = np.random.default_rng(seed).random((cities, 2))
    return np.linalg.norm(points[:, None] - points, axis=2)


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("algorithm", TOUR_ALGORITHMS)
def test_small_asymmetric_problems_agree_with_brute_force(algorithm, closed):
    for cities in range(1, 9 if algorithm == "exact" else 7):
        costs = np.random.default_rng(cities).uniform(1, 9, (cities, cities)) * (1 - np.eye(cities))
        given = costs.copy()
        tour = find_tour(costs, algorithm, closed=closed)
        best = min(length_of(costs, (0, *rest), closed) for rest in itertools.permutations(range(1, cities)))
        assert tour.order[0] == 0 and sorted(tour.order) == list(range(cities))
        assert tour.length == pytest.approx(best) == length_of(costs, tour.order, closed)
        assert (costs == given).all()


@pytest.mark.parametrize(("algorithm", "slack"), [("aco", 1.001), ("ga", 1.001), ("dpso", 4)])
def test_searches_find_their_way_round_a_circle(algorithm, slack):
    points = np.exp(2j * np.pi * np.random.default_rng(1).permutation(60) / 60)
    tour = find_tour(np.abs(points[:, None] - points), algorithm)  # a random tour is 12 times too long
    assert sorted(tour.order) == list(range(60)) and tour.length < slack * 2 * np.pi


@pytest.mark.parametrize("algorithm", SEARCHES)
def test_the_criterion_stops_the_same_search_at_the_first_stall(algorithm):
    costs, criterion = plane(25), Criterion(patience=7, rate=0.02)
    tour = find_tour(costs, algorithm, criterion=criterion, iterations=None, seed=3)
    lengths = [find_tour(costs, algorithm, iterations=done + 1, seed=3).length for done in range(tour.iterations)]
    stalls = [after >= 0.98 * before for before, after in zip(lengths, lengths[7:], strict=False)]
    assert tour.length == lengths[-1] and stalls[-1] and not any(stalls[:-1])
    assert find_tour(costs, algorithm, criterion=criterion, iterations=5).iterations == 5
    assert find_tour(costs, algorithm, iterations=3, seed=4).length != lengths[2]


def test_ants_choose_edges_with_the_stated_odds():
    costs = np.ones((70, 70))
    costs[0, 1] = 1 / 68  # as attractive as all the other first edges together, and it shortens a tour
    firsts = [find_tour(costs, AntColony(2, alpha=1), iterations=1, seed=seed).order[1] for seed in range(600)]
    assert np.mean(np.equal(firsts, 1)) == pytest.approx(1 - 0.5**2, abs=0.06)


@pytest.mark.parametrize("algorithm", TOUR_ALGORITHMS)
@pytest.mark.parametrize("cost", [0, 1e-300, 1e100])
def test_costs_of_any_scale_give_a_tour(algorithm, cost):
    tour = find_tour(np.full((6, 6), cost), algorithm, iterations=50)
    assert sorted(tour.order) == list(range(6)) and tour.length == pytest.approx(6 * cost)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: find_tour([[0, 1]]), "square"),
        (lambda: find_tour([["a"]]), "square"),
        (lambda: find_tour([[0, np.nan], [1, 0]]), "from 0"),
        (lambda: find_tour([[0, -1], [1, 0]]), "from 0"),
        (lambda: find_tour(plane(4), "ac0"), "did you mean 'aco'"),
        (lambda: find_tour(plane(4), "ga", iterations=None), "needs a criterion"),
        (lambda: find_tour(plane(4), "ga", criterion=True), "Criterion"),
        (lambda: Genetic(mutation=2), "mutation"),
        (lambda: Swarm(population=1), "population"),
        (lambda: Criterion(patience=0), "patience"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_exact_tour_has_a_limit():
    with pytest.raises(LimitError, match="20 cities"):
        find_tour(plane(21), "exact")
