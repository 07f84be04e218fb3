"""`Keys` against the plain list that it stands for."""

from hypothesis import given, settings
from hypothesis import strategies as st

from neuropad.engine.network.keys import Keys, Places

PAIRS = st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 3, 300, 70_000])] * 2))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(PAIRS, PAIRS)
def test_keys_behave_as_a_list_without_repeats(pairs, others):
    plain, keys = list(dict.fromkeys(pairs)), Keys.of(pairs).distinct()
    assert list(keys) == [keys[place] for place in range(len(keys))] == plain
    assert keys == set(plain)
    assert (keys == Keys.of(plain[::-1])) == (len(plain) < 2)
    assert dict(Places(keys)) == {key: place for place, key in enumerate(plain)}
    assert [key in keys for key in others] == [key in plain for key in others]
    assert keys.places(others).tolist() == [plain.index(k) if k in plain else -1 for k in others]
    assert list(keys[keys.among(others)]) == [key for key in plain if key in others]
    assert {target: list(sources) for target, sources in keys.by_target.items()} == {
        target: [s for s, t in plain if t == target] for _, target in plain
    }


def test_many_keys_are_all_given_in_order():
    sources, targets = range(1, 121), range(200, 300)
    assert list(Keys.between(sources, targets)) == [(s, t) for s in sources for t in targets]
