"""The short questions, against an answer key that is written out here."""

import json
from pathlib import Path
from zipfile import ZipFile

from PySide6.QtWidgets import QRadioButton, QWidget

from core.worksheet.saved import Progress
from tests.names import name_of
from tests.sheets import line_and_curve

KEY = {
    "In the example of the mice": "A chance difference between mice is counted 10 times",
    "You allow for related rows": "The drug effect now gains less in the fit term",
    "A regression has an intercept, one slope and a factor with three levels. What is k?": "5",
    "The larger model has the smaller RSS. What is the sign of n ln(RSS of larger / RSS of simpler)?": (
        "Negative"
    ),
    "BIC(larger) − BIC(simpler) is +3. What does that say?": "The simpler model is favored",
    "An added term lowers RSS by 10%. BIC favors it at n = 50, but not at n = 20. Why?": (
        "The fit term grows faster than the penalty"
    ),
    "If n is large enough, does BIC always favor the larger model?": (
        "No, only if the added term really helps"
    ),
    "One model was fitted to 116 rows, and another to 111 of them. Why are their BICs not ranked?": (
        "Their BICs are sums over different rows of data"
    ),
    "Why does BIC tend to pick smaller models than AIC?": "Its penalty is ln n for a parameter, not 2",
    "When is cross-validation a safer guide than BIC?": (
        "For prediction, when the errors may not be Gaussian"
    ),
    "You add a column of random numbers": "It falls, or stays the same",
    "Which of these measures a model's test error?": "Its mean squared error on new rows",
    "A true curve bends once.": "It falls at first, and then rises",
    "Model A has training MSE 2 and test MSE 9.": "Model B, for its lower test MSE",
    "Why do Cp, AIC and BIC add a penalty": "The training fit favors larger models",
    "You try 200 models": "It is probably too low",
    "The errors have variance 4": "About 4",
    "You fit the same model to 20 rows": "It gets much narrower",
}


def open_short_questions(user):
    user.turn_to("Practice")
    user.turn_to("Short questions", "Ways to practice")


def test_only_the_right_answer_to_each_question_is_called_right(user):
    open_short_questions(user)
    user.settle()
    called_right = []
    for choice in user.window.findChildren(QRadioButton):
        if not choice.isVisible():
            continue
        choice.click()
        question, said = _explanation_beside(choice)
        assert said.startswith(("Right. ", "Not right. ")), said
        if said.startswith("Right."):
            called_right.append((next(filter(question.startswith, KEY)), choice.accessibleName()))
    assert sorted(called_right) == sorted(KEY.items())


def test_a_choice_is_explained_and_is_not_the_worksheets(user):
    before = user.window.document.work
    open_short_questions(user)
    user.find("It counts more parameters").click()
    assert "Not right. Both count the same k." in user.screen()
    assert user.window.document.work is before


def test_answers_that_a_worksheet_holds_are_shown_while_it_is_open(user):
    user.open(line_and_curve(), progress=Progress(ideas=(("aic", 0), ("aic", 2), ("count", 2), ("gone", 9))))
    open_short_questions(user)
    assert user.find("It counts more parameters").isChecked() and user.find("5").isChecked()
    assert "Not right. Both count the same k." in user.screen()
    user.find("About 4").click()
    user.open(line_and_curve())
    open_short_questions(user)
    assert not user.find("It counts more parameters").isChecked() and user.find("About 4").isChecked()


def test_answers_in_a_file_of_the_first_format_are_shown(user, tmp_path):
    path = tmp_path / "old.bicsheet"
    with ZipFile(Path(__file__).parents[2] / "data" / "format-1.bicsheet") as old, ZipFile(path, "w") as new:
        parts = {name: old.read(name) for name in old.namelist()}
        saved = json.loads(parts["worksheet.json"])
        saved["work"]["progress"]["ideas"] = [["cross-validation", 2]]
        for name, content in (parts | {"worksheet.json": json.dumps(saved)}).items():
            new.writestr(name, content)
    user.window.files.open(path)
    open_short_questions(user)
    assert user.find("For prediction, when the errors may not be Gaussian").isChecked()
    assert "Right. It measures the error on held-out rows" in user.screen()


def _explanation_beside(choice):
    """The question that a choice belongs to, and what is now said beneath it."""
    card = choice.parentWidget()
    while True:
        for widget in card.findChildren(QWidget):
            if name_of(widget).startswith("Explanation: "):
                return name_of(widget).removeprefix("Explanation: "), widget.said
        card = card.parentWidget()
