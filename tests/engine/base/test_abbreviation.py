from itertools import product

import pytest

from neuropad.engine.base.abbreviation import Abbreviator


def shortened(names, most):
    among = Abbreviator(names)
    return [among.fitted(name, lambda text: len(text) <= most) for name in names]


def test_a_shared_ending_goes_and_a_short_name_is_left_alone():
    names = ["Cement (kg in a m^3 mixture)", "Water (kg in a m^3 mixture)", "Age"]
    assert shortened(names, 7) == ["Cement…", "Water…", "Age"]


def test_the_word_after_a_shared_start_stays():
    names = ["PaymentMethod = Credit card (automatic)", "PaymentMethod = Mailed check"]
    assert shortened(names, 15) == ["Payment…Credit…", "Payment…Mailed…"]


@pytest.mark.parametrize(
    "names",
    [
        [f"survey_{year}_how_satisfied_are_you_q{n}" for year, n in product((2020, 2021), (1, 12))],
        [f"sensor reading number {n} of the north wall" for n in range(120)],
        ["x" * 40 + end for end in ("a", "b", "bb")],
        ["平均気温の観測値" * 4 + end for end in "東西南北"],
        ["total monthly charges", "total monthly charges last year", "total\nmonthly fees"],
    ],
)
def test_names_that_differ_still_do(names):
    short = shortened(names, 16)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= 16
