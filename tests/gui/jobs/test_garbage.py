import gc
import weakref

import pytest

from neuropad.gui.jobs import garbage


class Ring:
    def __init__(self):
        self.itself = self


@pytest.fixture
def collector(qapp, monkeypatch):
    monkeypatch.setattr(gc, "freeze", lambda: None)
    was_enabled, made = gc.isenabled(), garbage.Collector(qapp)
    yield made
    made.setParent(None)
    if was_enabled:
        gc.enable()


def test_new_garbage_goes_at_once_and_old_garbage_at_a_quiet_moment(collector, monkeypatch):
    monkeypatch.setattr(garbage, "SOONEST", 1)
    kept, new = [Ring() for _ in range(2 * garbage.FEW)], weakref.ref(Ring())
    collector.tick()
    assert new() is None
    old = weakref.ref(kept.pop())
    for _ in range(garbage.QUIET_TICKS - 1):
        collector.tick()
    assert old() is not None
    collector.tick()
    assert old() is None
