"""What the tutor says about a student's answers."""

from collections.abc import Sequence

from msgspec.structs import replace

from core.base.findings import Code, Finding, Severity
from core.comparison.steps.step import TITLES
from core.teaching.grading import Standing
from core.teaching.questions.catalogue import QUESTIONS
from core.teaching.questions.kinds import Grade, NumberQuestion
from core.teaching.slips import MOST_EXPLANATIONS, Explanation
from core.text.digits import show, significant
from core.text.numbers import readings
from core.text.phrases import listed, quoted
from core.text.styled import Style, Text, say, styled
from core.worksheet.inputs import Hidden
from core.worksheet.saved import Question

NO_TRY = "This was not counted as a try."


def feedback(standing: Standing, question: Question) -> Finding | None:
    """Explains the latest answer, unless it was right.

    Slips are named the first time that they are made. Any other wrong answer gets the next thing to check.
    """
    latest = standing.latest.get(question)
    if latest is None or standing.is_settled(question):
        return None
    if latest.excuse:
        return Finding(Code.NOT_COUNTED, Severity.NOTE, latest.excuse, NO_TRY)
    grades = standing.grades[question]
    if _has_new_slips(grades):
        explanations = latest.explanations[:MOST_EXPLANATIONS]
        remedies = dict.fromkeys(slip.remedy for slips in explanations for slip in slips)
        remedy = " ".join([*remedies, latest.remark]).strip()
        return Finding(Code.SLIP, Severity.BLOCKER, _named(question, explanations), remedy)
    asking, problem = QUESTIONS[question], standing.problem
    given = sum(1 for end in range(1, len(grades)) if not _has_new_slips(grades[:end]))
    checks = () if _checks_tell_too_much(standing, question) else asking.checks(problem)
    check = checks[given] if given < len(checks) else _last_resort(standing, question)
    said = f"{quoted(asking.words(problem, latest.answer).rstrip('.'))} is not right."
    if latest.explanations and isinstance(asking, NumberQuestion):
        said += f" As before, {_together(latest.explanations[0])}."
    return Finding(Code.NO_SLIP, Severity.BLOCKER, said, f"{latest.remark} {check}".strip())


def feedback_on(standing: Standing, asked: Sequence[Question]) -> list[Finding]:
    """The feedback on the questions that are asked together. If there are several, each names its own."""
    found = ((question, finding) for question in asked if (finding := feedback(standing, question)))
    if len(asked) == 1:
        return [finding for _, finding in found]
    return [
        replace(finding, problem=f"{QUESTIONS[question].prompt(standing.problem)}: {finding.problem}")
        for question, finding in found
    ]


def _has_new_slips(grades: Sequence[Grade]) -> bool:
    """Whether the last of these answers has an explanation that the student has not been given."""
    *earlier, last = grades
    return bool(last.explanations) and all(grade.explanations != last.explanations for grade in earlier)


def _named(question: Question, explanations: Sequence[Explanation]) -> str:
    first, *others = explanations
    opening = QUESTIONS[question].opening
    shared = tuple(slip for slip in first if all(slip in slips for slips in others))
    if others and shared:  # A slip that every explanation has is named once.
        rest = (_together(tuple(slip for slip in slips if slip not in shared)) for slips in explanations)
        sentences = [f"{opening} {_together(shared)}, and one of these is true too: {'; '.join(rest)}."]
    else:
        sentences = [f"{opening} {_together(first)}."]
        sentences += (f"You also get it if {_together(slips)}." for slips in others)
    if len(first) > 1:
        sentences.insert(0, "There seem to be two slips.")
    if question is Question.FINAL_ANSWER:
        steps = sorted({slip.step for slips in explanations for slip in slips})
        named = (f"step {step} ({TITLES[step - 1]})" for step in steps)
        sentences.insert(0, f"Look again at {listed(named)}.")
    return " ".join(sentences)


def _together(slips: Explanation) -> str:
    return ", and ".join(slip.clause for slip in slips)


def _checks_tell_too_much(standing: Standing, question: Question) -> bool:
    """The checks quote earlier answers and given figures, which may be among what is withheld."""
    exercise = standing.problem.exercise
    if exercise is None or not exercise.withholds_working:
        return False
    if standing.revealed:
        return True
    if question in (Question.K_FIRST, Question.K_SECOND):
        return exercise.counts_in_words and not exercise.reads_printout
    return question in (Question.FIT_TERM, Question.FINAL_ANSWER) and Hidden.FIT in exercise.hidden


def _last_resort(standing: Standing, question: Question) -> str:
    tries = len(standing.grades[question])
    made = "You have made 1 try." if tries == 1 else f"You have made {tries} tries."
    if question is Question.FINAL_ANSWER:
        return f"{made} The steps will show where your work goes wrong."
    way_on = "Skip the question" if standing.problem.withholds_working else "Show the answer"
    return f"{made} You can choose {way_on}, and go on from there."


def settled(standing: Standing, question: Question) -> Text:
    """The line that records a question as answered or shown. Arithmetic is followed by its value."""
    asking = QUESTIONS[question]
    if question in standing.revealed and standing.problem.withholds_working:
        return say("Skipped: {}", asking.prompt(standing.problem))
    line = _answer_line(standing, question)
    if isinstance(asking, NumberQuestion) and (working := asking.working(standing.problem)):
        return say("{}, from {}", line, working)
    return line


def _answer_line(standing: Standing, question: Question) -> Text:
    asking, problem = QUESTIONS[question], standing.problem
    prompt = asking.prompt(problem)
    if isinstance(asking, NumberQuestion):
        prompt = say("{} =", prompt)
    if question in standing.revealed:
        return say("Shown: {} {}", prompt, styled(asking.solution(problem), Style.BOLD))
    if question in standing.covered:
        return say("{} {}", prompt, styled(asking.solution(problem), Style.BOLD))
    grade = standing.grades[question][-1]
    answer = asking.words(problem, grade.answer)
    if grade.value is not None and not readings(answer):
        answer = f"{answer.removeprefix('=').strip()} = {show(significant(grade.value))}"
    if grade.value is not None:
        answer = answer.replace("-", "−")
    return say("✓ {} {}", prompt, styled(answer, Style.BOLD))


def final_answer_praise(standing: Standing) -> str:
    """What is said of a right final answer; nothing if there is none."""
    if not standing.is_right(Question.FINAL_ANSWER):
        return ""
    asking, problem = QUESTIONS[Question.FINAL_ANSWER], standing.problem
    remark = standing.grades[Question.FINAL_ANSWER][-1].remark
    return f"✓ Your answer is right: {asking.prompt(problem)} = {asking.solution(problem)}. {remark}".strip()
