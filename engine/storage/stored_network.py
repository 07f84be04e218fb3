"""A network in the project file.

Its keys go to and from JSON a part at a time, because no other thread runs during each call.
"""

import re
from dataclasses import dataclass
from typing import Annotated

import msgspec

from neuropad.engine.network.graph import Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.neuron import Neuron
from neuropad.engine.storage.validation import MAX_ID

Id = Annotated[int, msgspec.Meta(ge=0, lt=MAX_ID)]
SOME_PAIRS = re.compile(rb"(.{50000}[^\]]*\]|.+)[\s,]*", re.DOTALL)


@dataclass(frozen=True)
class StoredNetwork:
    neurons: tuple[Neuron, ...]
    connections: msgspec.Raw
    frozen: msgspec.Raw
    next_id: int
    ties: tuple[msgspec.Raw, ...] = ()

    @classmethod
    def of(cls, network: Network) -> "StoredNetwork":
        connections, frozen = _written(network.connections), _written(network.frozen)
        ties = tuple(map(_written, network.ties))
        return cls(network.neurons, connections, frozen, network.next_id, ties)

    def network(self) -> Network:
        connections, frozen = _read(self.connections), _read(self.frozen)
        ties = tuple(map(_read, self.ties))
        return Network(self.neurons, connections, frozen, self.next_id, ties)


def _written(keys: Keys) -> msgspec.Raw:
    parts = (msgspec.json.encode(part)[1:-1] for part in keys.in_parts())
    return msgspec.Raw(b"[%b]" % b",".join(parts))


def _read(text: msgspec.Raw) -> Keys:
    parts = (b"[%b]" % part[1] for part in SOME_PAIRS.finditer(memoryview(text)[1:-1]))
    return Keys.joined(Keys.of(msgspec.json.decode(p, type=list[tuple[Id, Id]])) for p in parts)
