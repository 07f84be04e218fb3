from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layered import layered
from neuropad.engine.network.neuron import Kind
from support.graphs import networks

X, Y = (Feature(FeatureKind.NUMBER, name) for name in "xy")
CHAIN = layered([X], [1, 1], [Y])  # 1 → 2 → 3 → 4


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [(3, 2, "close a loop"), (2, 2, "feed itself"), (2, 1, "is an input"), (4, 3, "is an output")],
)
def test_bad_connections_are_refused_with_the_reason(source, target, reason):
    assert reason in CHAIN.refusal(source, target)
    with pytest.raises(NetworkError, match=reason):
        CHAIN.connect([(source, target)])


def test_a_skip_link_is_allowed_once():
    assert CHAIN.refusal(1, 4) is None
    linked = CHAIN.connect([(1, 4), (1, 4)])
    assert linked.connections.count((1, 4)) == 1
    assert "already" in linked.refusal(1, 4)
    assert [len(layer) for layer in linked.layers] == [1, 1, 1, 1]


def test_strays_and_what_lies_behind_a_muted_neuron_are_not_live():
    assert CHAIN.add(Kind.HIDDEN).connect([(1, 5)]).live == {1, 2, 3, 4}
    assert CHAIN.change([2], muted=True).live == {3, 4}


def test_removing_a_neuron_takes_its_parameters_and_never_frees_its_id():
    smaller = CHAIN.freeze([(2, 3), (1, 2)]).remove([3])
    assert tuple(smaller.parameters) == ((1, 2), (BIAS, 2), (BIAS, 4))
    assert smaller.frozen == {(1, 2)}
    assert smaller.origins(CHAIN).tolist() == [0, 3, 5]
    assert smaller.remove([4]).add(Kind.HIDDEN).neurons[-1].id == 5


@given(data=st.data())
def test_what_is_derived_from_the_connections_meets_its_definition(data):
    whole = data.draw(networks([Y], Activation.LINEAR))
    neurons, links = (
        data.draw(st.permutations(list(x))) for x in (whole.neurons, whole.connections)
    )
    network = replace(whole, neurons=tuple(neurons), connections=Keys.of(links[::2]))
    depths = {n.id: depth for depth, layer in enumerate(network.layers) for n in layer}
    for each, neuron in network.by_id.items():
        assert list(network.sources[each]) == [s for s, t in network.connections if t == each]
        assert list(network.targets[each]) == [t for s, t in network.connections if s == each]
        if neuron.kind is Kind.HIDDEN:
            assert depths[each] == 1 + max((depths[s] for s in network.sources[each]), default=0)
    for earlier in (network, Network()):
        assert whole.origins(earlier).tolist() == [earlier.index.get(k, -1) for k in whole.index]


def test_a_loop_is_named_in_the_direction_of_its_connections():
    with pytest.raises(NetworkError, match="loop: h2 → h3 → h4 → h2"):
        layered([X], [1, 1, 1], [Y]).connect([(4, 2)])


def test_an_oversized_network_is_refused_before_it_is_built():
    with pytest.raises(NetworkError, match="limits"):
        layered([X], [10**9, 10**9], [Y])
