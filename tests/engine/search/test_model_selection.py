"""Choosing between an ensemble and a lone network."""

from types import SimpleNamespace

from neuropad.engine.search.model_selection import ModelSelection


def test_a_regression_is_not_averaged_with_itself():
    line = SimpleNamespace(design=SimpleNamespace(hidden=(), ramps=False))
    selection = ModelSelection.__new__(ModelSelection)
    selection.board = SimpleNamespace(
        ranked=lambda: [line],
        beats=lambda *_: False,
        can_join=lambda *_: True,
        error=lambda *_: 0.001,
    )
    assert selection._smallest_as_good_as([line, line]) == [line]
