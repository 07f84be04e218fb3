"""Many keys as one array. A Python object for each would make a large network slow to edit."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache, cached_property
from itertools import chain
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from neuropad.engine.base.arrays import Flags, Ints

Key = tuple[int, int]
"""A parameter: the connection (source id, target id), or the bias (BIAS, neuron id)."""

SHIFT = 32  # a key's two ids fit in one number, which NumPy can sort and search
LOW = 2**SHIFT - 1
AT_ONCE = 5_000  # keys made into tuples; no other thread runs meanwhile


class Keys(Sequence[Key], Set[Key]):
    """An immutable set that keeps its order. Two `Keys` are equal only in the same order."""

    def __init__(self, codes: Ints) -> None:
        self.codes = codes

    @classmethod
    def of(cls, keys: Iterable[Key] = ()) -> "Keys":
        if isinstance(keys, Keys):
            return keys
        return cls(np.fromiter((source << SHIFT | target for source, target in keys), np.int64))

    _from_iterable = of  # type: ignore[assignment]

    @classmethod
    def paired(cls, sources: ArrayLike, targets: ArrayLike) -> "Keys":
        """The first source with the first target, and so on. The two are broadcast."""
        return cls((np.asarray(sources, np.int64) << SHIFT | np.asarray(targets, np.int64)).ravel())

    @classmethod
    def between(cls, sources: ArrayLike, targets: ArrayLike) -> "Keys":
        """Each source with every target."""
        return cls.paired(np.array(sources)[:, None], targets)

    @classmethod
    def joined(cls, parts: Iterable["Keys"]) -> "Keys":
        return cls(np.concatenate([np.zeros(0, np.int64), *(part.codes for part in parts)]))

    @property
    def sources(self) -> Ints:
        return self.codes >> SHIFT

    @property
    def targets(self) -> Ints:
        return np.asarray(self.codes & LOW)

    def __len__(self) -> int:
        return len(self.codes)

    @overload
    def __getitem__(self, at: int) -> Key: ...
    @overload
    def __getitem__(self, at: slice | Ints | Flags) -> "Keys": ...
    def __getitem__(self, at: Any) -> "Key | Keys":
        codes = self.codes[at]
        return Keys(codes) if codes.ndim else divmod(int(codes), 2**SHIFT)

    def __iter__(self) -> Iterator[Key]:
        return chain.from_iterable(self.in_parts())

    def in_parts(self) -> Iterator[list[Key]]:
        for first in range(0, len(self), AT_ONCE):
            part = self[first : first + AT_ONCE]
            yield list(zip(part.sources.tolist(), part.targets.tolist(), strict=True))

    def __contains__(self, key: object) -> bool:
        return isinstance(key, tuple) and self.place(key) >= 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Keys):
            return other is self or np.array_equal(self.codes, other.codes)
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash(self.codes.tobytes())

    def __repr__(self) -> str:
        return f"Keys.of({list(self)})"

    def place(self, key: Key) -> int:
        """Where this key is, or -1."""
        (codes, order), code = self._sorted, key[0] << SHIFT | key[1]
        found = codes.searchsorted(code)
        return int(order[found]) if codes[found] == code else -1

    def places(self, keys: Iterable[Key]) -> Ints:
        """Where each of these keys is, or -1."""
        (codes, order), wanted = self._sorted, Keys.of(keys).codes
        found = codes.searchsorted(wanted)
        return np.where(codes[found] == wanted, order[found], -1)

    def among(self, keys: Iterable[Key]) -> Flags:
        """Which of ours are also in `keys`."""
        flags = np.zeros(len(self) + 1, bool)  # the last is for those that we lack
        if keys := Keys.of(keys):
            flags[self.places(keys)] = True
        return flags[:-1]

    def distinct(self) -> "Keys":
        """With only the first of any that were given twice."""
        codes, order = self._sorted
        repeats = order[1:][codes[1:] == codes[:-1]]
        return Keys(np.delete(self.codes, repeats)) if len(repeats) else self

    @cached_property
    def by_target(self) -> Mapping[int, Sequence[int]]:
        """The sources of each neuron that has any, in our order."""
        return _grouped(self.targets, self.sources)

    @cached_property
    def by_source(self) -> Mapping[int, Sequence[int]]:
        return _grouped(self.sources, self.targets)

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        """The codes and their places. The last code is greater than any, so each search lands."""
        codes = np.append(self.codes, np.iinfo(np.int64).max)
        order = np.argsort(codes, kind="stable")
        return codes[order], order


class Places(Mapping[Key, int]):
    """Where each of some keys is."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys

    def __getitem__(self, key: Key) -> int:
        if (place := self._keys.place(key)) < 0:
            raise KeyError(key)
        return place

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def _grouped(owners: Ints, others: Ints) -> dict[int, Sequence[int]]:
    """Owners with the same others, such as the neurons of a full layer, share one array."""
    counts = np.bincount(owners)
    narrow = owners.astype(np.min_scalar_type(len(counts)))  # which sorts in linear time
    others, ids = others[narrow.argsort(kind="stable")], counts.nonzero()[0]
    listed = cache(lambda ids: array("q", ids))
    spans = zip(ids.tolist(), counts[ids].tolist(), counts[ids].cumsum().tolist(), strict=True)
    return {each: listed(others[stop - count : stop].tobytes()) for each, count, stop in spans}
