"""The .npz and .safetensors exports: each layer as `torch.nn.Linear` holds it."""

from io import BytesIO

import msgspec
import numpy as np

from neuropad.engine.export.description import Description, describe
from neuropad.engine.export.formats import Options
from neuropad.engine.project.project import Project

DOCUMENT = "model"  # the JSON export, which holds the names, activations and categories


def npz(project: Project, options: Options) -> bytes:
    model, file = describe(project), BytesIO()
    document = np.array(msgspec.json.encode(model))
    np.savez_compressed(file, allow_pickle=False, **_arrays(model), **{DOCUMENT: document})
    return file.getvalue()


def safetensors(project: Project, options: Options) -> bytes:
    from safetensors.numpy import save

    model = describe(project)
    return save(_arrays(model), {DOCUMENT: msgspec.json.encode(model).decode()})


def _arrays(model: Description) -> dict[str, np.ndarray]:
    arrays = {
        f"{side}.{name}": np.array([getattr(each, name) for each in neurons])
        for side, neurons, names in (
            ("inputs", model.inputs, ("fill", "centre", "scale")),
            ("outputs", model.outputs, ("centre", "scale")),
        )
        for name in names
    }
    for place, layer in enumerate(model.layers()):
        arrays[f"layers.{place}.weight"] = layer.weight
        arrays[f"layers.{place}.bias"] = layer.bias
        arrays[f"reads.{place}"] = np.array(layer.reads, dtype=np.int64)
    return arrays
