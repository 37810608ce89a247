"""Graphs as boards, shapes, and samples."""

import pickle

import networkx
import numpy
import pytest

import quadrille

SETS = quadrille.Model("maximal-independent")


def maximal_independent_sets(graph):
    return {frozenset(clique) for clique in networkx.find_cliques(networkx.complement(graph))}


def chosen(witness):
    return frozenset(vertex for vertex, value in witness["s"].items() if value)


@pytest.mark.parametrize(
    "graph",
    [
        networkx.petersen_graph(),
        networkx.grid_2d_graph(3, 4),
        networkx.florentine_families_graph(),
        networkx.gnp_random_graph(14, 0.15, seed=1),
    ],
)
def test_a_networkx_graph_keeps_its_vertices(graph):
    model = pickle.loads(pickle.dumps(SETS.with_graph(graph)))
    assert set(map(chosen, model.solutions())) == maximal_independent_sets(graph)


def test_pairs_are_edges_in_either_direction_and_any_container():
    path = [(0, 1), [2, 1], (1, 0)]
    for edges in (path, iter(path), numpy.array(path), networkx.MultiDiGraph(path)):
        assert set(map(chosen, SETS.with_graph(edges).solutions())) == {frozenset([1]), frozenset([0, 2])}


@pytest.mark.parametrize(
    "edges, words",
    [([(1, 1)], "loop"), ([(1, 2, 3)], "pair"), ([1], "pair"), ([(0.5, 1)], "a vertex is"), (7, "list of pairs")],
)
def test_what_is_no_graph_is_refused(edges, words):
    with pytest.raises(quadrille.Error, match=words):
        SETS.with_graph(edges)


def test_a_sample_follows_its_seed():
    first, again, other = (SETS.count(n=40, sample=5, seed=seed).solutions for seed in (1, 1, 2))
    assert len(first) == 5
    assert first == again != other


def test_a_shape_has_its_cells():
    best = quadrille.Model("A027709").solve(n=9)
    assert best.value == 12
    assert sorted(best.witness["cells"]) == [(x, y) for x in range(3) for y in range(3)]
    assert quadrille.Model("A000104").count(n=7, up_to_symmetry=True).value == 107
