"""A model's scores on some rows as a few plain figures, which can be kept when the rows are not."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scorecard:
    rows: int
    are_unseen: bool  # or else the model learned from them
    figures: dict[str, str]  # by name, as they are shown; the first is in the target's own units
    badness: float  # the first as a number that is lower for a better model

    @property
    def headline(self) -> str:
        """“accuracy 80.1%”."""
        return self._each[0]

    @property
    def words(self) -> str:
        return ", ".join(self._each)

    @property
    def _each(self) -> list[str]:
        return [
            f"{name if name.isupper() else name[0].lower() + name[1:]} {figure}"
            for name, figure in self.figures.items()
        ]
