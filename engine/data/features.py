"""The single numbers that input and output neurons stand for."""

from dataclasses import dataclass
from enum import StrEnum


class FeatureKind(StrEnum):
    NUMBER = "number"  # as the table has it; of a date, its year with a fraction
    CURVE = "curve"  # the same number after its column's treatment
    RAMP = "ramp"  # rises from 0 to 1 between two knots; `detail` counts them from 1
    GAP = "gap"  # 1 where the number is missing or wild
    CATEGORY = "category"  # 1 where the column holds `detail`, otherwise 0; "" is an empty cell
    RARE = "rare"  # 1 where the column holds any of its pooled, rare categories
    EFFECT = "effect"  # what the category adds to the target or class `detail`
    WORD = "word"  # 1 where the text has the word `detail`
    DATE_PART = "date_part"  # `detail` names the part
    CYCLE = "cycle"  # `detail` is a key of `definitions.CYCLES`
    FORMULA = "formula"  # `column` is the formula's text


_FLAGS = {FeatureKind.CATEGORY, FeatureKind.RARE, FeatureKind.GAP, FeatureKind.WORD}


@dataclass(frozen=True)
class Feature:
    kind: FeatureKind
    column: str
    detail: str = ""

    @property
    def label(self) -> str:
        match self.kind:
            case FeatureKind.CATEGORY:
                return f"{self.column} = {self.detail or '(empty)'}"
            case FeatureKind.RARE:
                return f"{self.column} = (rare)"
            case FeatureKind.GAP:
                return f"{self.column} = (empty)"
            case FeatureKind.RAMP:
                return f"{self.column}: ramp {self.detail}"
            case FeatureKind.EFFECT:
                return f"{self.column}: effect on {self.detail}"
            case FeatureKind.WORD:
                return f"{self.column} has “{self.detail}”"
        return f"{self.column}: {self.detail}" if self.detail else self.column

    @property
    def is_flag(self) -> bool:
        """Whether its value is only ever 0 or 1."""
        return self.kind in _FLAGS

    @property
    def untreated(self) -> "Feature":
        """The number that a curve is made from. Any other feature is its own."""
        if self.kind is FeatureKind.CURVE:
            return Feature(FeatureKind.NUMBER, self.column, self.detail)
        return self
