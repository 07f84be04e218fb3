"""The single numbers that input and output neurons stand for."""

from dataclasses import dataclass
from enum import StrEnum


class FeatureKind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"  # 1 where the column holds `detail`, otherwise 0; "" is an empty cell
    RARE = "rare"  # 1 where the column holds any of its pooled, rare categories
    DATE_PART = "date_part"  # `detail` names the part
    FORMULA = "formula"  # `column` is the formula's text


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
            case FeatureKind.DATE_PART:
                return f"{self.column}: {self.detail}"
        return self.column

    @property
    def is_flag(self) -> bool:
        """Whether its value is only ever 0 or 1."""
        return self.kind in (FeatureKind.CATEGORY, FeatureKind.RARE)
