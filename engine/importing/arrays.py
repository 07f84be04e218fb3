"""The .npz and .safetensors exports, read back. Another program's are refused."""

from collections.abc import Mapping
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from msgspec import structs
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from neuropad.engine.base.errors import FileError
from neuropad.engine.export import json_file
from neuropad.engine.export.description import Description
from neuropad.engine.export.tensors import DOCUMENT


def read_arrays(path: str | Path) -> Description:
    """The matrices count, so that they can be changed in NumPy or trained on in PyTorch."""
    suffix = Path(path).suffix.lower()
    with json_file.reading(path):
        if suffix == ".npz" and (model := _npz(path)):
            return model
        if suffix == ".safetensors" and (model := _safetensors(path)):
            return model
    raise FileError(
        f"“{path}” is from another program, and Neuropad cannot tell from it how the neurons are "
        "wired or which activations they use. Export the network as ONNX and open that: "
        'torch.onnx.export(model, (rows,), "net.onnx") in PyTorch, or '
        'model.export("net.onnx", format="onnx") in Keras.'
    )


def _npz(path: str | Path) -> Description | None:
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > json_file.MAX_BYTES:
            raise FileError(f"“{path}” is too large. The limit is 1 GB unpacked.")
    with np.load(path, allow_pickle=False) as arrays:
        return _described(arrays[DOCUMENT].tobytes(), arrays) if DOCUMENT in arrays else None


def _safetensors(path: str | Path) -> Description | None:
    try:
        with safe_open(path, "numpy") as file:
            if not (document := (file.metadata() or {}).get(DOCUMENT)):
                return None
        return _described(document.encode(), load_file(path))
    except SafetensorError as error:
        raise ValueError(error) from error


def _described(document: bytes, arrays: Mapping[str, np.ndarray]) -> Description:
    model, units = json_file.decode(document), []
    for place, layer in enumerate(model.layers()):
        weight, bias = (
            arrays[f"layers.{place}.{name}"].astype(np.float64) for name in ("weight", "bias")
        )
        if (weight.shape, bias.shape) != (layer.weight.shape, layer.bias.shape):
            raise ValueError(f"layer {place} has another shape than its network")
        for unit, row, own in zip(layer.units, weight.tolist(), bias.tolist(), strict=True):
            heard = dict(zip(layer.sources, row, strict=True))
            wired = {name: heard.pop(name) for name in unit.weights}
            if any(heard.values()) or (unit.bias is None and own):
                raise ValueError(f"“{unit.name}” has a weight where it has no connection")
            units.append(
                structs.replace(unit, weights=wired, bias=None if unit.bias is None else own)
            )
    return structs.replace(model, neurons=tuple(units))
