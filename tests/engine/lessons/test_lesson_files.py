import re
from pathlib import Path

import pytest

from neuropad.engine.base.errors import FileError, NeuropadError
from neuropad.engine.lessons.actions import applied
from neuropad.engine.lessons.conditions import Figures
from neuropad.engine.lessons.format import Actions, Question, Step
from neuropad.engine.lessons.library import built_in, load_lesson
from neuropad.engine.lessons.measures import MEASURES, PLAIN, Scene
from neuropad.engine.lessons.visit import Visit
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.manual_steps import descended
from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.engine.settings.glossary import define, topics
from support.learner import Learner
from support.lessons import starting_project

ROOT = Path(__file__).parents[3]
STEP = 'title = "Mine"\n[[step]]\ntitle = "One"\ntext = "Hello"\n'


def written(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "lesson.toml").write_text(text, "utf-8")
    return folder / "lesson.toml"


def figures(project, number=1):
    return Figures(built_in()[number - 1].script, Scene(project), {})


def test_the_built_in_lessons_pass_the_checks_that_a_teachers_must():
    assert len(built_in()) == 19
    for lesson in built_in():
        assert load_lesson(lesson.path) == lesson
        assert all(step.until and step.point_at for step in lesson.script.steps)


def test_the_challenge_of_the_first_lesson_needs_a_bias():
    project = starting_project(1)
    biased = applied(project, Actions(connect=("bias > price",)), built_in()[0])
    assert figures(descended(project, 500)).value("error") > 2000
    assert figures(descended(biased, 500)).value("error") < 2000


def test_the_titanic_table_has_rs_counts():
    table = starting_project(13).data.table
    assert len(table) == 2201
    assert (table["survived"] == "yes").sum() == 711
    assert (table["age"] == "child").sum() == 109


def test_figures_are_formulas_and_what_is_missing_is_a_dash():
    known = figures(starting_project(1))
    text = "{weight * 1000} {big_one:2} {weight:%} {-weight:1} {bias} {1 / epoch} {optimizer} {}"
    assert known.filled(text) == "100 250.00 10% −0.1 – – sgd {}"
    true = ["weight = 0.1", "rows > parameters", "optimizer is sgd", "target is not area", "ready"]
    assert all(map(known.holds, true))
    assert not any(map(known.holds, ["bias = 0", "bias is not x", "epoch", "optimizer < 1"]))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("title = ", "Invalid value"),
        ('title = "Mine"', "step"),
        (STEP + 'tsak = "x"', "unknown field `tsak`"),
        (STEP + 'task = "{eror}"', "Step 1: There is no figure called “eror”"),
        (STEP + 'task = "{error.__class__}"', "Step 1"),
        (STEP + "task = \"{__import__('os')}\"", "Step 1"),
        (STEP + 'may_change = ["wieghts"]', "cannot hold “wieghts”"),
        (STEP + 'question.ask = "?"', "needs an “answer”"),
        (STEP + 'question = { ask = "?", answer = "eror" }', "no figure called “eror”"),
        (STEP + 'question = { ask = "?", answer = "row" }', "read from the window"),
        (STEP + 'question = { ask = "?", answer = "c", choices = ["a"] }', "“c” is not one of"),
        (STEP + 'setup.weights."a > b" = "{w}"', "Expected `float`"),
        (STEP + "[numbers]\nw = { from = 2, to = 1 }", "from a lower value"),
        (STEP + "[numbers]\nw = { from = 2, to = inf }", "from a lower value"),
        (STEP + "[numbers]\nrate = { from = 1, to = 2 }", "already a figure"),
        (STEP + "setup.settings.rate = -1", "“rate” must be"),
        (STEP + 'setup.table = "absent.csv"', "not in the lesson’s own folder"),
        (STEP + 'setup.table = "../secret.csv"', "not in the lesson’s own folder"),
        (STEP + 'show_me.open = "link.csv"', "not in the lesson’s own folder"),
        (STEP + 'setup.table = "SECRET"', "not in the lesson’s own folder"),
        (STEP + '[figures]\nx = { measure = "mood" }', "must be one of"),
        (STEP + "#" * 300_000, "at most 200 kB"),
    ],
    ids=lambda each: each[-24:],
)
def test_a_faulty_lesson_is_refused_with_its_cause(tmp_path, text, complaint):
    secret = tmp_path / "secret.csv"
    secret.write_text("a,b\n1,2\n")
    path = written(tmp_path / "own", text.replace("SECRET", secret.as_posix()))
    (path.parent / "link.csv").symlink_to(secret)
    with pytest.raises(FileError, match=re.escape(complaint)):
        load_lesson(path)


@pytest.mark.parametrize(
    "actions",
    [
        Actions(weights={"aera > price": 1}),
        Actions(weights={"area price": 1}),
        Actions(weights={"area > price": float("nan")}),
        Actions(connect=("price > area",)),
        Actions(use=("colour",)),
        Actions(hidden=(2,), outputs=("cheap",)),
        Actions(hidden=(900_000,)),
        Actions(activations={"area": Activation.TANH}),
        Actions(hidden=(2,), activation=Activation.SOFTMAX),
    ],
)
def test_an_action_that_cannot_be_done_is_a_plain_error(actions):
    with pytest.raises(NeuropadError):
        applied(starting_project(1), actions, built_in()[0])


def test_the_manual_lists_the_whole_vocabulary_and_its_example_works(tmp_path):
    manual = (ROOT / "docs" / "lessons.md").read_text("utf-8")
    fields = [name for part in (Actions, Question, Step) for name in part.__struct_encode_fields__]
    words = {*fields, *MEASURES, *PLAIN} - DECLARATIONS.keys()
    assert words <= set(re.findall(r"`(\w+)`", manual))

    blocks = dict(re.findall(r"```(toml|csv)\n(.*?)```", manual, re.DOTALL))
    (tmp_path / "taxi.csv").write_text(blocks["csv"])
    learner = Learner(load_lesson(written(tmp_path, blocks["toml"])))
    assert not learner.status.done
    learner.show_me()
    assert learner.status.then == "A ride of 10 km costs €23.00."


def test_the_glossary_defines_every_activation_setting_and_term_that_the_code_asks_for():
    assert all(define(each) for each in Activation)
    assert define("rate") == DECLARATIONS["rate"].help
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "gui").rglob("*.py"))
    asked = set(re.findall(r"""\bdefine\(["']([^"']+)["']\)""", sources))
    assert len(asked) > 10
    assert all(map(define, asked))
    terms = [t.casefold() for topic, each in topics().items() if topic != "Settings" for t in each]
    assert len(terms) == len(set(terms))


@pytest.mark.parametrize(("heading", "is_done"), [("", True), ("format = 2", False)])
def test_a_goal_for_the_loss_in_format_1_is_on_the_scale_that_it_was_written_for(
    tmp_path, heading, is_done
):
    path = tmp_path / "goal.toml"
    path.write_text(
        f'{heading}\ntitle = "Goal"\n[[step]]\ntitle = "Train"\nshow_me.train = true\n'
        'text = "{training_loss:0} {error:0}"\nuntil = ["training_loss < 0.2"]\n'
    )
    began = starting_project(1)
    status = Visit(load_lesson(path), 0, began).status(Scene(descended(began, 50)))
    loss, error = status.text.split()
    assert status.done == is_done and loss == error != "0"


def test_the_split_is_still_a_setting_in_format_1(tmp_path):
    setup = 'until = ["split is time"]\nsetup = { table = "curve", settings.split = "time" }'
    learner = Learner(load_lesson(written(tmp_path, STEP + setup)))
    assert learner.status.done and learner.project.data.rule.kind == "time"
