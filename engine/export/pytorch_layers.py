"""A drawn network as PyTorch's modules: the plainest that can hold each of its layers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.data.image import Image
from neuropad.engine.export.description import require_within
from neuropad.engine.export.python_module import MAX_WEIGHTS
from neuropad.engine.network.activation import LEAK, Activation
from neuropad.engine.network.filters import FilterLayer, filter_layers
from neuropad.engine.network.graph import BIAS, Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.network.pixels import HOLE, pixel_ids

# The classes that are not PyTorch's own are in resources/templates/pytorch.py.jinja.
MODULES = {
    Activation.LINEAR: "nn.Identity()",
    Activation.SIGMOID: "nn.Sigmoid()",
    Activation.TANH: "nn.Tanh()",
    Activation.RELU: "nn.ReLU()",
    Activation.LEAKY_RELU: f"nn.LeakyReLU({LEAK})",
    Activation.SINE: "Sine()",
    Activation.THRESHOLD: "Step()",
    Activation.SOFTMAX: "nn.Softmax(dim=1)",
    Activation.EXPONENTIAL: "Exponential()",
}
FLATTEN = "nn.Flatten()"
ABSENT = -1  # the place of a weight that a tensor has room for, but does not hold


@dataclass(eq=False)
class Block:
    """Neurons that one `nn.Linear` or `nn.Conv2d` works out."""

    name: str
    ids: list[int]
    filters: FilterLayer | None = None
    reads: list["Block"] = field(default_factory=list)
    picks: Ints | None = None  # of the values that it reads, if filters need only some
    modules: list[str] = field(default_factory=list)
    parameters: dict[str, Ints] = field(default_factory=dict)  # places among the network's
    buffers: dict[str, Ints] = field(default_factory=dict)
    path: str = ""  # of the module with its weights, as a state dict has it

    @property
    def heard(self) -> str:
        names = ", ".join(each.name for each in self.reads)
        joined = f"torch.cat([{names}], dim=1)" if len(self.reads) > 1 else names
        return joined if self.picks is None else f"{joined}[:, {self.name.upper()}_READS]"


class Layers:
    """`live` is `network` without its strays. With `ends_in_sums`, the loss does the rest."""

    def __init__(
        self,
        network: Network,
        live: Network,
        outputs: list[int],
        image: Image | None,
        dropout: float,
        ends_in_sums: bool,
    ) -> None:
        self._network, self._live = network, live
        self.inputs = Block("inputs", [each.id for each in live.inputs])
        convolutions = _convolutions(live, image)
        self.blocks = [*_hidden_blocks(live, convolutions), Block("outputs", outputs)]
        self._join()
        dense = [each for each in self.blocks if not each.filters]
        cells = sum(len(b.ids) * len(read.ids) for b in dense for read in b.reads)
        require_within(cells, MAX_WEIGHTS, "weights", "PyTorch code")

        wired = {each: self._places(each) for each in dense}
        places = np.concatenate([p[p != ABSENT] for each in wired.values() for p in each.values()])
        # The first of each tie. Connections come before biases.
        self.shared = np.unique(network.leaders[places[network.is_tied[places]]])
        for block in self.blocks:
            is_output = block is self.blocks[-1]
            if block.filters:
                self._convolve(block, block.filters)
            else:
                self._connect(block, wired[block])
            if not (is_output and ends_in_sums):
                block.modules += _activations([live[each] for each in block.ids])
            block.modules += [f"nn.Dropout({dropout})"] * bool(dropout and not is_output)
            block.modules += [FLATTEN] * bool(block.filters)

        before = [self.inputs, *self.blocks]
        self.is_chain = all(
            block.reads == [earlier] and block.picks is None
            for earlier, block in zip(before, self.blocks, strict=False)
        )
        self.sequence: list[str] = []
        for block in self.blocks:
            self._place(block)

    def _join(self) -> None:
        everything = [self.inputs, *self.blocks]
        homes = np.zeros(self._live.next_id, np.int64)
        for place, block in enumerate(everything):
            homes[block.ids] = place
        wires = self._live.connections
        sources, targets = homes[wires.sources], homes[wires.targets]
        for place, block in enumerate(self.blocks, 1):
            block.reads = [everything[k] for k in np.unique(sources[targets == place])]
            block.reads = block.reads or [self.inputs]

    def _places(self, block: Block) -> dict[str, Ints]:
        sources, places = _sources(block), self._network.parameters.places
        weight = places(Keys.between(sources, block.ids)).reshape(len(sources), -1).T
        return {"weight": weight, "bias": places(Keys.paired(BIAS, block.ids))}

    def _connect(self, block: Block, wired: dict[str, Ints]) -> None:
        network, sizes = self._network, "{1}, {0}".format(*wired["weight"].shape)
        tied = {name: (p != ABSENT) & network.is_tied[p] for name, p in wired.items()}
        own = {name: np.where(tied[name], ABSENT, p) for name, p in wired.items()}
        has_ties, has_bias = any(map(np.any, tied.values())), own["bias"] != ABSENT
        if not has_ties and (own["weight"] != ABSENT).all() and has_bias.all() == has_bias.any():
            block.parameters = own if has_bias.any() else {"weight": own["weight"]}
            block.modules = [f"nn.Linear({sizes}{'' if has_bias.any() else ', bias=False'})"]
            return
        block.parameters = own
        block.buffers = {f"{name}_mask": (p != ABSENT).astype(int) for name, p in own.items()}
        block.modules = [f"Tied({sizes}, shared)" if has_ties else f"Sparse({sizes})"]
        for name, places in wired.items() if has_ties else ():
            number = np.searchsorted(self.shared, network.leaders[places]) + 1
            block.buffers[f"{name}_tie"] = number * tied[name]

    def _convolve(self, block: Block, layer: FilterLayer) -> None:
        order = {source: place for place, source in enumerate(_sources(block))}
        if list(order) != layer.reads.ravel().tolist():
            block.picks = np.array([order[each] for each in layer.reads.ravel().tolist()])
        places = self._network.leaders[layer.places(self._network)[:, 0]]
        shape = (len(places), len(layer.reads), layer.size, layer.size)
        block.parameters = {"weight": places[:, :-1].reshape(shape), "bias": places[:, -1]}
        stride = f", stride={layer.stride}" * (layer.stride > 1)
        block.modules = [
            f"nn.Unflatten(1, {layer.reads.shape})",
            f"nn.Conv2d({shape[1]}, {shape[0]}, kernel_size={layer.size}{stride})",
        ]

    def _place(self, block: Block) -> None:
        place = int(bool(block.filters))
        if not self.is_chain:
            block.path = f"{block.name}.{place}" if len(block.modules) > 1 else block.name
        elif block.filters and self.sequence[-1:] == [FLATTEN]:  # feature maps stay pictures
            block.path = str(len(self.sequence) - 1)
            self.sequence[-1:] = block.modules[1:]
        else:
            block.path = str(len(self.sequence) + place)
            self.sequence += block.modules


def _sources(block: Block) -> list[int]:
    return [source for read in block.reads for source in read.ids]


def _convolutions(live: Network, image: Image | None) -> list[FilterLayer]:
    """The filter layers that `nn.Conv2d` can stand for."""
    if not image or not any(neuron.cell for neuron in live.hidden):
        return []
    pixels = pixel_ids(live.inputs, image)
    # A stride can leave the last rows and columns unread, and then they are no inputs.
    _, rows, columns = np.nonzero(pixels != HOLE)
    read = pixels[:, : rows.max(initial=0) + 1, : columns.max(initial=0) + 1]

    def is_tied_only_within(layer: FilterLayer) -> bool:
        places = layer.places(live)
        return bool(np.isin(live.leaders, live.leaders[places]).sum() == places.size)

    found = filter_layers(live, read)
    return [each for each in found if each.is_intact(live) and is_tied_only_within(each)]


def _hidden_blocks(live: Network, convolutions: Sequence[FilterLayer]) -> list[Block]:
    """A block for each layer, and in an ensemble for each member's part of it."""
    filters = {neuron: layer for layer in convolutions for neuron in layer.ids.ravel().tolist()}
    members = {name: f"member{place}_" for place, name in enumerate(live.members, 1)}
    blocks = []
    for depth, layer in enumerate(live.layers[1:-1], 1):
        groups = defaultdict[FilterLayer | str, list[Neuron]](list)
        for neuron in (each for each in layer if each.kind is Kind.HIDDEN):
            groups[filters.get(neuron.id, neuron.member)].append(neuron)
        for key, neurons in groups.items():
            if isinstance(key, FilterLayer):
                blocks.append(Block(f"filters{depth}", key.ids.ravel().tolist(), key))
            else:
                ids = [each.id for each in sorted(neurons, key=lambda each: each.activation)]
                blocks.append(Block(f"{members.get(key, '')}hidden{depth}", ids))
    return blocks


def _activations(neurons: Sequence[Neuron]) -> list[str]:
    runs = [(kind, len([*run])) for kind, run in groupby(each.activation for each in neurons)]
    if len(runs) > 1:
        return [f"Mixed({', '.join(f'({count}, {MODULES[kind]})' for kind, count in runs)})"]
    return [MODULES[kind] for kind, _ in runs if kind is not Activation.LINEAR]
