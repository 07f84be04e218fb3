"""A step's question on screen: a field for a number, or a button for each choice."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from neuropad.engine.lessons.questions import LONGEST_ANSWER, Asked
from neuropad.gui.kit.widgets import button, column, label, row, set_look
from neuropad.gui.panels.lessons.prose import Prose, boxed


def wrapping(made: QPushButton) -> QPushButton:
    """A button that holds labels, and grows as their lines break."""
    made.setStyleSheet("QPushButton { padding: 0 }")
    policy = made.sizePolicy()
    policy.setHeightForWidth(True)
    policy.setVerticalPolicy(policy.Policy.Minimum)
    made.setSizePolicy(policy)
    return made


class QuestionBox(QWidget):
    answered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._asked: Asked | None = None
        self._answer = ""
        self.words, self.feedback = Prose(), Prose()
        self.field = QLineEdit(placeholderText="Your answer", maxLength=LONGEST_ANSWER)
        self.field.setObjectName("answer")
        self.field.setAccessibleName("Your answer")
        self.field.returnPressed.connect(self._hand_over)
        self.field.editingFinished.connect(self._keep)
        self.check = button("Check", self._hand_over)
        self.tell = button("Tell me", self._tell, "link", "Show the right answer")
        self.choices: dict[str, QPushButton] = {}
        self._list = column(spacing=4)
        typed = row(self.field, self.check)
        self.setLayout(column(boxed(self.words, self._list, typed, self.feedback, self.tell)))
        self._is_homework = False

    def clear(self) -> None:
        """For another step."""
        self._asked, self._answer = None, ""
        self.field.clear()
        self.hide()

    def show_question(self, asked: Asked, answer: str, is_homework: bool) -> None:
        if (asked, answer) == (self._asked, self._answer):
            return
        is_new = self._asked is None
        self._asked, self._answer, self._is_homework = asked, answer, is_homework
        if tuple(self.choices) != asked.choices:
            self._lay_out(asked.choices)
        is_open = is_homework or not asked.is_accepted
        for choice, each in self.choices.items():
            each.setChecked(choice == answer)
            each.setVisible(is_open or choice == answer)
        if answer and not asked.choices:
            self.field.setText(answer)
        self.field.setVisible(not asked.choices)
        self.field.setReadOnly(not is_open)
        self.check.setVisible(is_open and not asked.choices)
        self.check.setText("Keep" if is_homework else "Check")
        self.tell.setVisible(bool(answer and asked.solution) and is_open)
        self.words.write(asked.words)
        self.feedback.write(asked.feedback)
        accepted = "muted" if is_homework else "good"
        set_look(self.feedback, accepted if asked.is_accepted else "danger")
        self.show()
        if asked.is_accepted:
            self.field.clearFocus()  # or Space, which trains, would be typed here
        elif not asked.choices and (is_new or self.field.hasFocus()):
            self.field.setFocus(Qt.FocusReason.OtherFocusReason)
            self.field.selectAll()

    def _lay_out(self, choices: tuple[str, ...]) -> None:
        for each in self.choices.values():
            each.hide()
            each.deleteLater()
        self.choices = {}
        for place, choice in enumerate(choices, 1):
            self.choices[choice] = made = wrapping(button("", partial(self._choose, choice)))
            made.setLayout(column(label(choice, wrap=True), margin=6))
            made.setCheckable(True)
            made.setObjectName(f"choice {place}")
            made.setAccessibleName(choice)
            self._list.addWidget(made)

    def _choose(self, choice: str) -> None:
        for text, each in self.choices.items():
            each.setChecked(text == choice)
        self.answered.emit(choice)

    def _hand_over(self) -> None:
        if typed := self.field.text().strip():
            self.answered.emit(typed)

    def _keep(self) -> None:
        """What a student has typed is not lost for want of a press."""
        if self._is_homework and self._asked and self.field.text().strip() != self._answer:
            self._hand_over()

    def _tell(self) -> None:
        if self._asked:
            self.answered.emit(self._asked.solution)
