"""Every format, declared once for `export` and for the dialog."""

from dataclasses import dataclass

from neuropad.engine.base.progress import Report, silent


@dataclass(frozen=True)
class Options:
    rows: bool = False  # put rows of the user's table in the file
    history: bool = False  # a .csv holds the loss history, not the weights
    table: str = "data"  # what the query reads
    keep: tuple[str, ...] = ()  # more columns for the query to return, such as a key
    spark: bool = False  # the query is in Spark's dialect
    torch: bool = False  # a .py is PyTorch code, not NumPy
    report: Report = silent


@dataclass(frozen=True)
class Format:
    suffix: str
    title: str
    purpose: str
    options: tuple[str, ...] = ()

    @property
    def is_picture(self) -> bool:
        return self.suffix in (".svg", ".png", ".pdf")

    @property
    def runs_network(self) -> bool:
        """All that can predict do, to learn their ranges."""
        return not self.is_picture and self.suffix != ".csv"

    @property
    def has_ranges(self) -> bool:
        return self.runs_network and self.suffix != ".gif"


HISTORY = Format(".csv", "Loss history", "The curves, one row for each epoch", ("history",))
PYTORCH = Format(".py", "PyTorch", "The network and its training loop, to read and run", ("torch",))
FORMATS = (  # for people, then for programs, then pictures and figures
    Format(
        ".xlsx",
        "Excel workbook",
        "For a colleague: type or paste rows, and formulas predict",
        ("rows",),
    ),
    Format(".html", "Report", "For a manager or an auditor: one offline page", ("rows",)),
    Format(".sql", "SQL", "One SELECT, to score where the data lives", ("table", "keep", "spark")),
    Format(".py", "Python", "A short module to read and run, needing only NumPy"),
    PYTORCH,
    Format(".onnx", "ONNX", "For production: runs in onnxruntime"),
    Format(".json", "JSON", "For any program; opens again in Neuropad"),
    Format(".npz", "NumPy arrays", "Named matrices and the encoding"),
    Format(".safetensors", "Safetensors", "The same matrices, as tensors"),
    Format(".png", "Picture", "For slides and messages"),
    Format(".svg", "Vector picture", "For web pages and drawing programs"),
    Format(".pdf", "PDF picture", "For papers: sharp at any size"),
    Format(".gif", "Animation", "For teaching: the run from start to end", ("rows",)),
    Format(".csv", "Weights", "For reading: one row for each weight or bias"),
    HISTORY,
)
