"""Where a project's network and starting weights came from, which guards its test rows."""

from dataclasses import dataclass, replace

from neuropad.engine.data.fingerprints import Fingerprints
from neuropad.engine.project.check import Check


@dataclass(frozen=True)
class Provenance:
    """`Provenance()` is a network that Neuropad built, with starting weights from the seed."""

    is_drawn: bool = False  # the wiring is the user's own
    is_given: bool = False  # the starting weights were set, and the seed cannot give them again
    # The starting weights or the split owe something to past learning. While this holds, no
    # training row may become a test row.
    is_pretrained: bool = False
    departed: tuple[Fingerprints, ...] = ()  # rows that it learned from, which have left the table
    arrived: tuple[Fingerprints, ...] = ()  # new rows, which are test rows until training goes on
    check: Check | None = None  # how it did on those
    is_unfitted: bool = False  # the encoding is that of an earlier table, until training goes on
    is_lesson: bool = False  # the settings were chosen to make a point on a lesson's table

    @property
    def has_new_rows(self) -> bool:
        return bool(self.arrived)

    def drawn(self) -> "Provenance":
        """The user changed the wiring."""
        return replace(self, is_drawn=True)

    def built(self) -> "Provenance":
        """Neuropad replaced the network. The split is as it was until the weights are reset."""
        return replace(self, is_drawn=False, is_given=False)

    def given(self) -> "Provenance":
        """Starting weights were typed in, loaded or carried over."""
        return replace(self, is_given=True)

    def pretrained(self) -> "Provenance":
        """What was learned earlier, or elsewhere, is kept."""
        return replace(self, is_pretrained=True)

    def leaving(self, rows: tuple[Fingerprints, ...]) -> "Provenance":
        """Training rows were taken out of the table."""
        return replace(self, departed=self.departed + rows)

    def carried(self, arrived: tuple[Fingerprints, ...]) -> "Provenance":
        """The rows were divided around what the weights have seen."""
        return replace(self, is_pretrained=True, arrived=arrived, check=None, is_unfitted=False)

    def reset(self) -> "Provenance":
        """The weights and the split came from the seed again. Nothing else ends pretraining."""
        return Provenance(self.is_drawn, is_lesson=self.is_lesson)
