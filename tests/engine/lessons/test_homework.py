import json
import re
import shutil
import sys
from zipfile import ZipFile

import pandas as pd
import pytest

import neuropad
from neuropad import cli
from neuropad.engine.base.errors import FileError
from neuropad.engine.lessons.course import Course
from neuropad.engine.lessons.library import built_in, for_student, load_lesson
from neuropad.engine.project.builtin import example
from neuropad.engine.storage import project_file
from support.learner import Learner, train
from support.lessons import manuals_homework, worked

ALL_DONE = ["done"] * 3
TRAINING = """format = 2\ntitle = "Train"\nhomework = true
[[step]]\ntitle = "Train"\ntext = ""\nuntil = ["finished"]
setup = { table = "moons", hidden = [4], settings = { optimizer = "adam", rate = 0.03, EPOCHS } }
[[step]]\ntitle = "Low"\ntext = ""\nuntil = ["training_loss < 0.1"]
[[step]]\ntitle = "Look"\ntext = ""\nuntil = ["row = 2"]
"""


@pytest.fixture
def teachers(tmp_path):
    return manuals_homework(tmp_path)


@pytest.fixture
def students(teachers, tmp_path):
    return load_lesson(neuropad.hand_out(teachers, tmp_path / "class" / "taxi.toml")[0])


def edited(path, change, copy):
    with ZipFile(path) as old, ZipFile(copy, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == "project.json":
                change(document := json.loads(content))
                content = json.dumps(document)
            new.writestr(name, content)
    return copy


def steps_of(table):
    return table.iloc[:, 2:-2].to_numpy().tolist()


def test_numbers_differ_by_student_and_not_by_how_a_name_is_typed(students):
    drawn = [for_student(students, f"Student {k}").numbers for k in range(30)]
    assert len({tuple(each.values()) for each in drawn}) > 27
    assert all(0.2 <= each["price"] <= 1.6 and each["far"] in range(10, 100) for each in drawn)
    assert for_student(students, " STUDENT  3").numbers == drawn[3]


def test_the_students_copy_holds_no_solution_and_cannot_mark(students):
    text = students.path.read_text("utf-8")
    assert not re.search(r"answer|stepped|new_weight|within", text)
    with pytest.raises(FileError, match="students’ copy"):
        neuropad.mark(students.path, [])
    with pytest.raises(FileError, match="not homework"):
        neuropad.mark(built_in()[0].path, [])


@pytest.mark.parametrize("number", [7, 9, 12])
def test_a_built_in_lesson_can_be_set_as_homework(tmp_path, number):
    original = built_in()[number - 1]
    shutil.copytree(original.path.parent, tmp_path / "own")
    path = tmp_path / "own" / original.path.name
    path.write_text("homework = true\n" + path.read_text("utf-8"), "utf-8")
    copy = load_lesson(neuropad.hand_out(path, tmp_path / "out" / "copy.toml")[0])
    assert [step.text for step in copy.script.steps] == [s.text for s in original.script.steps]
    assert not re.search("show_me|hint|because =", copy.path.read_text("utf-8"))


def test_a_student_is_not_told_whether_an_answer_is_right(teachers):
    learner = Learner(for_student(load_lesson(teachers), "A"))
    learner.answer("1")
    assert learner.status.done and not learner.status.question.solution
    assert "kept" in learner.status.question.feedback


def test_the_table_says_who_did_which_step(teachers, students, tmp_path):
    files = [
        worked(students, "Student A", tmp_path / "a.neuropad"),
        worked(students, "Student B", tmp_path / "b.neuropad", slip=0.01),
        worked(students, "Student C", tmp_path / "c.neuropad", steps=1),
    ]
    table = neuropad.mark(teachers, files)
    assert list(table) == ["student", "file", "1. Forward", "2. Back", "3. Fit", "marks", "note"]
    assert steps_of(table) == [
        ALL_DONE,
        ["done", "wrong answer", "done"],
        ["done", "not done", "not reached"],
    ]
    assert table["marks"].tolist() == [3, 2, 1]
    assert table.equals(neuropad.mark(teachers, tmp_path))


def test_a_classmates_file_earns_nothing(teachers, students, tmp_path):
    own = worked(students, "Student A", tmp_path / "a.neuropad")
    seed = for_student(students, "Student B").seed

    def reseed(document):
        document["handin"].update(student="Student B", seed=seed)
        for each in (document, *document["handin"]["left"]):
            each["settings"]["seed"] = seed

    files = [
        own,
        shutil.copy(own, tmp_path / "b.neuropad"),
        edited(own, lambda d: d["handin"].update(student="Student B"), tmp_path / "c.neuropad"),
        edited(own, reseed, tmp_path / "d.neuropad"),
    ]
    table = neuropad.mark(teachers, files)
    assert table["marks"].tolist() == [3, 0, 0, 1]
    assert "copy of a.neuropad" in table["note"][1]
    assert "another name" in table["note"][2]
    # With every seed forged too, only the step whose answer is everyone's is left.
    assert steps_of(table)[3] == ["wrong answer", "wrong answer", "done"]


def test_an_easier_table_earns_nothing(teachers, students, tmp_path):
    learner = Learner(for_student(students, "A"))
    learner.go_on(skip=True)
    learner.go_on(skip=True)
    data = learner.project.data
    easy = data.table.assign(fare=learner.project.predictor.estimates(data.table)[:, 0])
    learner.edit(lambda p: p.with_table(easy, data.columns, data.name))
    project_file.save(learner.project, tmp_path / "a.neuropad")
    assert steps_of(neuropad.mark(teachers, tmp_path)) == [["not done"] * 3]


@pytest.mark.parametrize("epochs", ["epochs = 150", "validation = 0.2"])
@pytest.mark.parametrize("reason", ["converged", "epoch_limit"])
def test_a_stored_note_that_training_finished_earns_nothing(tmp_path, epochs, reason):
    (path := tmp_path / "train.toml").write_text(TRAINING.replace("EPOCHS", epochs))
    for name, most in (("honest", 10_000), ("idle", 1)):
        learner = Learner(for_student(load_lesson(path), name))
        learner.edit(lambda project, most=most: train(project, most))
        learner.go_on(skip=True)
        project_file.save(learner.project, tmp_path / f"{name}.zip")

    def forge(document):
        document["handin"]["left"][0]["run"]["stop"] = {"reason": reason, "message": ""}

    files = [tmp_path / "honest.zip", edited(tmp_path / "idle.zip", forge, tmp_path / "forged.zip")]
    assert steps_of(neuropad.mark(path, files)) == [["done"] * 2, ["not done"] * 2]


def test_damaged_and_foreign_files_are_rows_and_names_stay_text(
    teachers, students, tmp_path, monkeypatch, capsys
):
    name = '=HYPERLINK("x") [bold]\x1b[2J'
    good = worked(students, name, tmp_path / "good.neuropad")
    (tmp_path / "cut.neuropad").write_bytes(good.read_bytes()[:900])
    project_file.save(example("xor4"), tmp_path / "plain.neuropad")
    edited(good, lambda d: d["handin"].update(lesson="Other"), tmp_path / "other.neuropad")
    edited(good, lambda d: d["handin"].update(place=-2), tmp_path / "place.neuropad")
    names = ["good", "cut", "plain", "other", "place", "absent"]
    files = [*(str(tmp_path / f"{each}.neuropad") for each in names), str(teachers)]
    output = tmp_path / "marks.csv"
    monkeypatch.setattr(sys, "argv", ["neuropad", "mark", str(teachers), *files, "-o", str(output)])
    cli.main()
    printed, table = capsys.readouterr().out, pd.read_csv(output)
    assert '=HYPERLINK("x") [bold]' in printed and "\x1b" not in printed
    assert table["student"][0].startswith("'=HYPERLINK")
    assert table["marks"].tolist() == [3, *[0] * 6]
    causes = ["damaged", "not saved from", "other homework", "other steps", "opened", "damaged"]
    assert all(cause in note for cause, note in zip(causes, table["note"][1:], strict=True))


def test_saved_homework_goes_on_and_going_back_loses_nothing(teachers, students, tmp_path):
    path = worked(students, "Student A", tmp_path / "a.neuropad", slip=1)
    project = project_file.load(path)
    learner = Learner(students, Course.resumed(students, project), project)
    learner.back()
    learner.back()
    start = learner.course.visit.lesson.numbers["price"]
    learner.answer(str(start - 0.4 * (2 * start - 4)))
    project_file.save(learner.project, path)
    assert steps_of(neuropad.mark(teachers, path)) == [ALL_DONE]
    learner.go_on()
    assert learner.status.done
