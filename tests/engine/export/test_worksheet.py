import re
from html import unescape

import pytest

from neuropad.engine.explain.walkthrough import Walkthrough
from neuropad.engine.export.worksheet import RULES, Version, worksheet
from neuropad.engine.network.activation import Activation
from support.lessons import starting_project


def stages(number, version):
    page = worksheet(Walkthrough(starting_project(number), 0), version=version)
    return page[page.index("<section") :]


def test_the_blanks_give_no_answer_away_and_the_key_has_them_all():
    blanks, key = stages(9, Version.BLANKS), stages(9, Version.KEY)
    answers = {unescape(each).strip("()") for each in re.findall("<u>(.*?)</u>", key)}
    assert {"0.3775", "0.59327", "0.298371", "0.138499", "0.082167", "0.358916"} <= answers
    assert not answers & set(re.findall(r"−?\d+\.\d+", blanks))
    assert {"0.05", "0.15", "0.35", "0.99"} <= set(re.findall(r"\d+\.\d+", blanks))


@pytest.mark.parametrize("number", [1, 9, 10, 11])
def test_the_key_fills_the_same_blanks(number):
    def words(page):
        return re.sub("<svg.*?</svg>|</?b>", "", re.sub("<u>.*?</u>", "_", page))

    blanks = stages(number, Version.BLANKS)
    assert set(re.findall("<u>(.*?)</u>", blanks)) == {""} and "<svg" not in blanks
    assert words(blanks) == words(stages(number, Version.KEY))


def test_every_activation_has_its_rule_for_a_calculator():
    assert set(RULES) == set(Activation) - {Activation.SOFTMAX}  # which has a stage of its own
