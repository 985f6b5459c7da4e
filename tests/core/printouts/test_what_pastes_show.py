"""What a paste shows must block, and what it leaves open must be asked. The sessions are real R output."""

import msgspec
import pytest
from msgspec.structs import replace

from core.base.findings import InputError, blockers
from core.comparison.evaluation import evaluate
from core.comparison.steps.comparability import needed_statements
from core.worksheet.candidates import ORDINARY_STATEMENTS, Printed, Statement, TypedCandidate
from core.worksheet.inputs import Worksheet
from tests.core.printouts.pastes import read_all
from tests.paths import ROOT

DATA = ROOT / "tests" / "data" / "printouts"
SESSIONS = sorted(path.stem for path in (DATA / "sessions").glob("*.txt"))


def text_of(*names):
    paths = (DATA / ("sessions" if name in SESSIONS else "") / f"{name}.txt" for name in names)
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def pasted(text, n=None):
    """A worksheet with only the ordinary statements confirmed. An n that is not printed is 40."""
    sheet = Worksheet().with_added(m.candidate(n if m.n else 40) for m in read_all(text))
    return replace(sheet, confirmed=ORDINARY_STATEMENTS)


def confirmed(sheet):
    return replace(sheet, confirmed=needed_statements(sheet))


def doubts(sheet):
    return {statement for statement in needed_statements(sheet) if statement.is_doubt}


def blocked_by(sheet):
    return {finding.code: finding.problem for finding in blockers(evaluate(sheet).findings)}


def starting(word):
    return [name for name in SESSIONS if name.startswith(word)]


@pytest.mark.parametrize("name", starting("plain"))
def test_commands_that_settle_everything_leave_no_doubt(name):
    sheet = pasted(text_of(name))
    assert (len(sheet.candidates), doubts(sheet), blocked_by(sheet)) == (2, set(), {})


@pytest.mark.parametrize("name", starting("weights") + starting("response"))
def test_what_the_paste_shows_blocks_whatever_is_confirmed(name):
    code = f"different-{name.partition('_')[0]}"
    text = text_of(name)
    for variant in (text, text.replace("\n", "\r\n"), text.replace("|>", "%>%")):
        assert list(blocked_by(confirmed(pasted(variant)))) == [code]


@pytest.mark.parametrize(
    ("name", "open_", "words"),
    [
        ("unseen_anova", {Statement.WEIGHTS, Statement.INTERCEPT}, "weights"),
        ("unseen_several", {Statement.WEIGHTS}, "weights, if any, of crop ~ water and crop ~ water + sun"),
        ("unseen_nls", {Statement.WEIGHTS}, "weights, if any, of crop ~ A * water^B could"),
        ("unseen_origin", {Statement.WEIGHTS, Statement.INTERCEPT}, "intercept in crop ~ water and"),
        ("unseen_reml", {Statement.NOT_REML}, "REML"),
        ("replaced_weights", {Statement.WEIGHTS}, "weights, if any, of a and b"),
        ("rows_subset", {Statement.SAME_DATA}, "subset: w == 2"),
        ("rows_data", {Statement.SAME_DATA}, "data: d[21:40, ]"),
        ("rows_command", {Statement.SAME_DATA}, "data: d[21:40, ]"),
        ("rows_replaced", {Statement.SAME_DATA}, "data: e"),
        ("rows_new_response", {Statement.SAME_DATA}, "data: d"),
        ("rows_missing", {Statement.SAME_MISSING}, "missing values"),
        ("stata_criteria", {Statement.WEIGHTS, Statement.NOT_REML}, "line and plane"),
    ],
)
def test_what_the_paste_leaves_open_is_asked_by_name(name, open_, words):
    sheet = pasted(text_of(name))
    assert doubts(sheet) == open_
    assert list(blocked_by(sheet)) == ["unconfirmed"] and words in blocked_by(sheet)["unconfirmed"]
    for doubt in open_:
        assert "unconfirmed" in blocked_by(confirmed(sheet).with_statement(doubt, False))
    assert evaluate(confirmed(sheet)).ranking


@pytest.mark.parametrize(
    ("name", "old", "new", "doubt"),
    [
        ("stata_plane", "water sun", "water sun if site == 2", Statement.SAME_DATA),
        ("stata_plane", "water sun", "water sun in 41/80, level(90)", Statement.SAME_DATA),
        ("stata_plane", ". regress", ". use other, clear\n. regress", Statement.SAME_DATA),
        ("gretl_plane", "observations 1-40", "observations 41-80", Statement.SAME_DATA),
        ("sas_plane", "Read          40", "Read          43", Statement.SAME_MISSING),
        ("sas_plane", "  The REG", "----- site=north -----\nThe REG", Statement.SAME_DATA),
        ("jmp_plane", "Response crop", "Response crop site=north", Statement.SAME_DATA),
        ("minitab_plane", "Model Summary", "Rows unused 3\nModel Summary", Statement.SAME_MISSING),
        ("matlab_plane", ">> mdl = fitlm(d, 'crop ~ water + sun')", "", Statement.WEIGHTS),
        ("r_plane", "data = d", "data = .", Statement.SAME_DATA),
    ],
)
def test_the_same_doubts_in_other_programs(name, old, new, doubt):
    first = text_of("stata_origin")
    assert doubts(pasted(first + text_of(name))) == set()
    assert doubts(pasted(first + text_of(name).replace(old, new))) == {doubt}


@pytest.mark.parametrize(
    ("name", "old", "new", "response"),
    [
        ("minitab_plane", "crop = ", "log10(crop) = ", "log10(crop)"),
        ("minitab_plane", "crop = ", "-crop^-1 = ", "-crop^-1"),
        ("minitab_plane", "crop = ", "soil\nclay  ln(crop) = ", "ln(crop)"),
        ("minitab_plane", "crop = ", "soil\nclay  crop = ", "crop"),
        ("minitab_plane", "Regression Equation\n\ncrop", "The regression equation is ln(crop)", "ln(crop)"),
        ("jmp_plane", "Summary of Fit", "Log(crop) = 2.1 + 0.1*water\nSummary of Fit", "Log(crop)"),
    ],
)
def test_an_equation_shows_a_transformed_response(name, old, new, response):
    assert [model.response for model in read_all(text_of(name).replace(old, new))] == [response]


@pytest.mark.parametrize(
    ("name", "commands"),
    [
        ("lmfit_power", ">>> out = model.fit(y, x=x{})\n>>> print(out.fit_report())\n"),
        ("drc_power", "> m <- drm(crop ~ water, data = d,\n+ fct = power(){})\n> summary(m)\n"),
    ],
)
def test_the_commands_of_lmfit_and_drc_show_their_weights(name, commands):
    plain, weighted = (
        pasted(text_of("r_line") + commands.format(more) + text_of(name)) for more in ("", ", weights=1/sd")
    )
    assert blocked_by(plain) == {}
    assert "1/sd" in blocked_by(confirmed(weighted))["different-weights"]


def test_pythons_commands_show_their_data():
    def session(data, name):
        return f">>> m = smf.ols(f, data={data}).fit()\n>>> print(m.summary())\n{text_of(name)}\n"

    first = session("d", "statsmodels_origin")
    assert doubts(pasted(first + session("d", "statsmodels_plane"))) == set()
    assert doubts(pasted(first + session("d[d.w > 1]", "statsmodels_plane"))) == {Statement.SAME_DATA}


def test_case_matters_only_within_a_program_that_minds_it():
    def blocks(first, second):
        return "different-response" in blocked_by(
            pasted(text_of(first) + text_of(second).replace("crop", "Crop"))
        )

    assert blocks("stata_origin", "stata_plane") and blocks("statsmodels_origin", "statsmodels_plane")
    assert not blocks("sas_origin", "sas_plane") and not blocks("r_line", "stata_plane")


def test_weights_that_only_one_candidate_shows_are_a_doubt():
    sheet = pasted(text_of("r_weighted")).with_added(
        [TypedCandidate(0, "Typed", "crop", "40", "2", value="9")]
    )
    assert doubts(sheet) == {Statement.WEIGHTS}
    assert doubts(pasted(text_of("r_weighted", "gretl_weighted"))) == set()


def test_statas_null_likelihoods_hint_at_other_data():
    assert Statement.SAME_DATA in doubts(pasted(text_of("stata_criteria").replace("-140.948", "-35.2", 1)))


def test_statas_k_beside_rs_is_a_doubt():
    assert Statement.SAME_COUNT in doubts(pasted(text_of("stata_criteria", "r_loglik")))


@pytest.mark.parametrize(("n", "counts"), [(40, ["1", "2"]), (41, ["2", "3"])])
def test_n_settles_the_intercept(n, counts):
    sheet = pasted(text_of("unseen_origin"), n)
    assert [(c.n, c.count) for c in sheet.candidates] == [(str(n), count) for count in counts]
    assert Statement.INTERCEPT not in doubts(sheet)


def test_an_n_that_fits_neither_reading_is_refused():
    model = read_all(text_of("unseen_origin"))[0]
    assert [n for n in range(38, 44) if model.allows(n)] == [40, 41]
    with pytest.raises(InputError, match="41 observations with an intercept and 40 without"):
        model.candidate(39)


def test_a_doubt_is_stated_and_never_checked():
    result = evaluate(confirmed(pasted(text_of("unseen_origin"))))
    assert [str(fact) for fact in result.comparability.checked] == ["Both models explain crop."]
    (note,) = (finding.problem for finding in result.findings if finding.code == "rows-stated")
    assert "there is an intercept in crop ~ water and" in note and "has the same weights" in note
    assert not any(
        "explain" in str(f) for f in evaluate(pasted(text_of("response_case"))).comparability.checked
    )


def test_retyping_a_figure_keeps_the_doubts_and_the_blocks():
    assert doubts(pasted(text_of("rows_subset")).with_field(2, "value", "5")) == {Statement.SAME_DATA}
    assert "different-response" in blocked_by(pasted(text_of("response_case")).with_field(2, "value", "5"))


def test_confirmations_clear_with_what_they_are_about():
    sheet = confirmed(pasted(text_of("unseen_origin")))
    assert sheet.with_field(1, "name", "Line").confirmed == sheet.confirmed
    assert not sheet.with_field(1, "count", "1").confirmed
    assert not sheet.with_added([read_all(text_of("r_power"))[0].candidate()]).confirmed
    other = replace(sheet.candidates[0].printed, subset="w > 1")
    assert not sheet.with_field(1, "printed", other).confirmed


def test_doubts_are_saved_and_a_printout_stored_without_them_ranks_as_it_did():
    sheet = pasted(text_of("unseen_several"))
    assert doubts(msgspec.json.decode(msgspec.json.encode(sheet), type=Worksheet)) == {Statement.WEIGHTS}
    stored = msgspec.json.decode(b'{"program": "R", "weighting": {"type": "unknown"}}', type=Printed)
    old = replace(sheet, candidates=tuple(replace(c, printed=stored) for c in sheet.candidates))
    assert evaluate(old).ranking
