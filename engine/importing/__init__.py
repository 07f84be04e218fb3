"""Models and weights that come from exports and from other libraries."""

ARRAY_SUFFIXES = (".npz", ".safetensors", ".pt", ".pth", ".h5", ".keras")  # the last are refused
MODEL_SUFFIXES = (".json", ".onnx", *ARRAY_SUFFIXES)
