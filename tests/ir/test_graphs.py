import random

import pytest

from difftest.ir.graphs import Dominators, strongly_connected_components


def reachable(graph, start, without=None):
    found = [start] * (start != without)
    for node in found:
        found += [other for other in dict.fromkeys(graph[node]) if other not in found and other != without]
    return set(found)


@pytest.fixture(params=range(30))
def graph(request):
    chance = random.Random(request.param)
    return {node: chance.choices(range(9), k=chance.randint(1, 3)) for node in range(9)}


def test_a_node_dominates_those_that_cannot_be_reached_without_it(graph):
    dominators = Dominators(0, graph.get)
    for above in graph:
        dominated = {below for below in graph if dominators.dominates(above, below)}
        assert dominated == graph.keys() - reachable(graph, 0, without=above)


def test_components_are_the_cycles_in_topological_order(graph):
    components = strongly_connected_components(graph, graph.get)
    rank = {node: index for index, component in enumerate(components) for node in component}
    for node in graph:
        cycle = {other for other in reachable(graph, node) if node in reachable(graph, other)}
        assert set(components[rank[node]]) == cycle
        assert all(rank[node] <= rank[other] for other in graph[node])
