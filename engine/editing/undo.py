"""The steps that can be undone and redone. Each is a project before and after."""

from collections import deque
from dataclasses import dataclass, replace

from neuropad.engine.project.project import Project

MOST_STEPS = 300
MOST_WEIGHTS = 10_000_000  # in all the steps together; each holds about 150 bytes


@dataclass(frozen=True)
class UndoStep:
    label: str
    before: Project
    after: Project
    gesture: object = None  # edits in a row that share it, such as those of a drag, are one step


class UndoStack:
    def __init__(self) -> None:
        self.done: deque[UndoStep] = deque()
        self.undone: list[UndoStep] = []

    def continues(self, gesture: object) -> bool:
        """Whether an edit with this gesture would join the last step."""
        is_open = gesture is not None and bool(self.done) and not self.undone
        return is_open and self.done[-1].gesture is gesture

    def push(self, step: UndoStep) -> None:
        if self.continues(step.gesture):
            self.done[-1] = replace(self.done[-1], after=step.after)
            return
        self.done.append(step)
        self.undone.clear()
        self._drop_oldest()

    def undo(self) -> Project | None:
        """The project to go back to, if there is one."""
        if not self.done:
            return None
        self.undone.append(self.done.pop())
        return self.undone[-1].before

    def redo(self) -> Project | None:
        if not self.undone:
            return None
        self.done.append(self.undone.pop())
        return self.done[-1].after

    def _drop_oldest(self) -> None:
        """Large networks get fewer steps, or memory would run out."""
        steps = self.done
        held = {id(each.before.weights): len(each.before.weights) for each in steps}
        while len(steps) > MOST_STEPS or sum(held.values()) > MOST_WEIGHTS:
            gone = steps.popleft()
            if gone.before.weights is not steps[0].before.weights:
                held.pop(id(gone.before.weights), None)
