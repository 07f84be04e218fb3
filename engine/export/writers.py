"""The writer of each format. It is imported only when used, since some load a large library."""

from collections.abc import Callable

from neuropad.engine.export.formats import HISTORY, PYTORCH, Format, Options
from neuropad.engine.project.project import Project

Writer = Callable[[Project, Options], bytes]


def writer_of(chosen: Format) -> Writer:
    match chosen.suffix:
        case ".csv":
            from neuropad.engine.export import csv_files

            return csv_files.history if chosen is HISTORY else csv_files.weights
        case ".json":
            from neuropad.engine.export import json_file

            return json_file.write
        case ".xlsx":
            from neuropad.engine.export import excel

            return excel.write
        case ".py" if chosen is PYTORCH:
            from neuropad.engine.export import pytorch

            return pytorch.write
        case ".py":
            from neuropad.engine.export import python

            return python.write
        case ".sql":
            from neuropad.engine.export import sql

            return sql.write
        case ".onnx":
            from neuropad.engine.export import onnx_graph

            return onnx_graph.write
        case ".npz":
            from neuropad.engine.export import tensors

            return tensors.npz
        case ".safetensors":
            from neuropad.engine.export import tensors

            return tensors.safetensors
        case ".html":
            from neuropad.engine.export import report

            return report.write
        case ".png":
            from neuropad.engine.export import images

            return images.png
        case ".svg":
            from neuropad.engine.export import images

            return images.svg
        case ".pdf":
            from neuropad.engine.export import images

            return images.pdf
        case ".gif":
            from neuropad.engine.export import animation

            return animation.write
    raise LookupError(chosen.suffix)
