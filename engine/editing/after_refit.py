"""Editing a network that has learned from its test rows too."""

from collections.abc import Callable
from contextlib import suppress

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.project.project import Project


def keeping_test_rows(change: Callable[[Project], Project], old: Project) -> Project:
    """An edit that ends a refit is made to the network that was tested, which can be judged.

    An edit of neurons which that one lacks stays where it was made, with no test rows until Rewind.
    """
    new = change(old)
    has_ended = old.is_refitted and not new.is_refitted and new.data.source is old.data.source
    if not has_ended or len(new.data.test_rows):
        return new
    if new.data is not old.data:
        return change(old.tested)
    if _has_the_edited_neurons(old, new):
        with suppress(NetworkError, LookupError):  # it may yet lack an end of a connection
            return change(old.tested)
    return new.as_pretrained()


def _has_the_edited_neurons(old: Project, new: Project) -> bool:
    """A refit can have inputs for more categories, and a search's winner is pruned afresh."""
    tested = old.tested.network
    lacking = (each for each in old.network.inputs if tested.by_id.get(each.id) != each)
    are_untouched = all(new.network.by_id.get(each.id) == each for each in lacking)
    return are_untouched and tested.layers[1:] == old.network.layers[1:]
