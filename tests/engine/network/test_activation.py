"""The table of what is known about each activation."""

from neuropad.engine.network.activation import FACTS, Activation


def test_every_activation_has_its_facts():
    assert set(FACTS) == set(Activation)
