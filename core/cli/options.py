"""Builds a worksheet from the command line's options, and the files that they name."""

import re
import sys
from argparse import Namespace
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code, Finding, InputError, Severity
from core.cli.parser import CandidateSource
from core.comparison.steps.comparability import needed_statements
from core.files import worksheets
from core.formula.syntax import quote
from core.tables.table import Layout
from core.text.numbers import NumberError, read_number, read_whole
from core.text.phrases import listed, quoted
from core.worksheet.candidates import (
    Candidate,
    CurveCandidate,
    DataCandidate,
    FormulaCandidate,
    Measure,
    Statement,
    TypedCandidate,
)
from core.worksheet.edits import (
    told_apart_by_family,
    with_common_scale,
    with_default_family,
    with_errors,
    with_read_off,
)
from core.worksheet.error_model import ErrorKind, ErrorModel, Weights, WeightsRule
from core.worksheet.family import Family, family_named
from core.worksheet.inputs import Data, Folds, Method, Scheme, SearchSettings, Wanted, Worksheet
from core.worksheet.reported import BicForm, ModelKind
from core.worksheet.saved import SavedWork

_PAIR = re.compile(r"""\s*([^\s=]+)=("[^"]*"(?!\S)|'[^']*'(?!\S)|\S*)\s*""")
_TYPED_KEYS = ("response", "n", "p", "k", *Measure)
# Each key that makes a fit to data, which is also the name of an option, and an example of its text.
DATA_KINDS: dict[CandidateSource, tuple[type[FormulaCandidate | CurveCandidate], str]] = {
    CandidateSource.FORMULA: (FormulaCandidate, "y ~ x"),
    CandidateSource.CURVE: (CurveCandidate, "y ~ A * exp(-k * x)"),
}
_KEYS = ("name", *_TYPED_KEYS, *DATA_KINDS, "family", "weights")


def _read_model(text: str, columns: Collection[str]) -> Candidate:
    """Reads the text of --model, such as `name=Line n=20 p=2 rss=100` or `name=Line formula='y ~ x'`."""
    option = f"--model {quoted(text)}"
    fields = _fields(text, option)
    if fields.keys() & DATA_KINDS.keys():
        return _fitted_model(option, fields, columns)
    if "weights" in fields:
        raise InputError(f"{option} gives weights, which only a fit to data has. Leave them out.")
    if "family" in fields:
        raise InputError(f"{option} gives a family, which only a formula has. Leave it out.")
    return _typed_model(option, fields)


def _read_weights(text: str, columns: Collection[str]) -> Weights:
    """Reads w, 1/x or 1/x^2. One of the table's `columns` that is spelled just so comes first."""
    if text in columns:
        return Weights(text)
    if not text.strip():
        raise InputError("The weights are empty. Give a column, 1/COLUMN or 1/COLUMN^2.")
    inverse = re.fullmatch(r"1 */ *(.+?) *(\^ *2|²)?", text)
    if inverse is None:
        return Weights(text.strip("`"))
    return Weights(inverse[1].strip("`"), -2 if inverse[2] else -1)


def _read_fitted(kind: CandidateSource, text: str, name: str = "") -> FormulaCandidate | CurveCandidate:
    """The candidate for the text of --formula or --curve. `kind` is one of DATA_KINDS."""
    record, example = DATA_KINDS[kind]
    if not text.strip():
        raise InputError(f"--{kind} is empty. Write it like {example}.")
    return record(0, name, text)


def _fields(text: str, option: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    position = 0
    while position < len(text):
        match = _PAIR.match(text, position)
        if match is None:
            rest = quoted(text[position:])
            raise InputError(f"In --model, {rest} is not key=value. Quote a value with spaces.")
        key, value = match[1].lower(), match[2]
        if key not in _KEYS:
            raise InputError(f"--model has no key {quoted(key)}. Its keys are {listed(_KEYS, len(_KEYS))}.")
        if key in fields:
            raise InputError(f"{option} gives {key} twice.")
        fields[key] = value[1:-1] if len(value) > 1 and value[0] == value[-1] in "\"'" else value
        position = match.end()
    return fields


def _fitted_model(option: str, fields: dict[str, str], columns: Collection[str]) -> Candidate:
    kind, *others = (key for key in (*DATA_KINDS, *_TYPED_KEYS) if key in fields)
    if others:
        raise InputError(f"{option} gives a {kind}, which is fitted to the data. Leave out {listed(others)}.")
    candidate = _read_fitted(CandidateSource(kind), fields[kind], fields.get("name", ""))
    if (name := fields.get("family")) is not None:
        if (family := family_named(name.lower())) is None:
            raise InputError(f"There is no family {quoted(name)}. Choose {listed(Family, last='or')}.")
        if candidate.has_family_choice:
            candidate = candidate.with_field("family", family)
        elif not family.is_least_squares:
            raise InputError(f"A curve is always Gaussian. For a {family.label} fit, give a formula.")
    if (weights := fields.get("weights")) is None:
        return candidate
    is_none = weights.lower() == "none" and weights not in columns
    return candidate.with_field("weights", WeightsRule.NONE if is_none else _read_weights(weights, columns))


def _typed_model(option: str, fields: dict[str, str]) -> TypedCandidate:
    measures = [measure for measure in Measure if measure in fields]
    if len(measures) != 1:
        given = f"gives {listed(measures)}" if measures else "gives no fit"
        choices = listed([*Measure, *DATA_KINDS], most=len(_KEYS), last="or")
        raise InputError(f"{option} {given}. Give one of {choices}.")
    measure = measures[0]
    wanted, other, meaning = "p", "k", "the coefficients, with the intercept"
    if measure.is_likelihood:
        wanted, other, meaning = "k", "p", "all estimated parameters"
    if other in fields:
        raise InputError(f"In --model, {measure} goes with {wanted} ({meaning}), not with {other}.")
    name, response, n, count = (fields.get(key, "") for key in ("name", "response", "n", wanted))
    return TypedCandidate(0, name, response, n, count, measure, fields[measure])


def _read_folds(cv: str, scheme: str | None, seed: str | None, group: str | None) -> Folds:
    """The folds that --cv, --folds, --seed and --group ask for together."""
    if group and scheme:
        raise InputError("--group and --folds are two ways to choose the folds. Give one.")
    if cv.lower() == "loo" and not group:
        return Folds(None)
    count = None if cv.lower() == "loo" else read_whole("--cv", cv, 2)
    kind = Scheme.GROUPS if group else Scheme(scheme or Scheme.RANDOM)
    return Folds(count, kind, Folds().seed if seed is None else read_whole("--seed", seed), group or "")


def work_from_options(options: Namespace) -> tuple[SavedWork, list[Finding]]:
    """The work for `compare`: the saved worksheet, if one is named, with the options' data and candidates.

    With it comes a caution for each fit in a printout that is left out, and for what a new table changed.
    """
    if not options.file and not options.candidates:
        raise InputError(
            "There are no candidates. Give a worksheet, or --model, --formula, --curve or --printout."
        )
    if options.save and not worksheets.is_worksheet(options.save):
        raise InputError(f"Cannot write {options.save.name}: a worksheet's name ends in {worksheets.SUFFIX}.")
    work = worksheets.load(options.file) if options.file else SavedWork(Worksheet())
    was_confirmed = set(needed_statements(work.worksheet)) <= set(work.worksheet.confirmed)
    sheet, said = _with_data(work.worksheet, options)
    cautions = [Finding(Code.NEW_TABLE, Severity.CAUTION, said)] if said else []
    if said:
        print(f"{options.data.name}: {said}", file=sys.stderr)
    n = None if options.n is None else read_whole("--n", options.n, 2)
    for kind, text in options.candidates:
        added, left_out = _candidates(kind, text, n, sheet.data)
        cautions += [Finding(Code.FIT_LEFT_OUT, Severity.CAUTION, message) for message in left_out]
        if sheet.data is None and any(isinstance(candidate, DataCandidate) for candidate in added):
            raise InputError(f"--{kind} {quoted(text)} needs a table: give --data FILE.")
        sheet = sheet.with_added(added)
        if kind is CandidateSource.MODEL and added[0].name:
            # The user chose this name, so a clash is theirs to hear about.
            sheet = sheet.with_field(sheet.candidates[-1].id, "name", added[0].name)
    if family := family_named(options.family):
        is_true_of_curves = family.is_least_squares and sheet.data_candidates
        if not sheet.formula_candidates and not is_true_of_curves:
            raise InputError("--family is for formulas that are fitted to --data, and there is none.")
        sheet = with_default_family(sheet, family)
    sheet = told_apart_by_family(sheet)
    if options.common_scale:
        if not sheet.data_candidates:
            raise InputError("--common-scale needs the values of the response: fit a candidate to --data.")
        sheet = with_common_scale(sheet, True)
    if options.errors:
        sheet = _with_error_option(sheet, options)
    sheet = _with_read_off_options(_with_reported_options(sheet, options), options)
    needed = needed_statements(sheet)
    if options.confirm:
        sheet = replace(sheet, confirmed=needed)
    elif (options.candidates or options.kind or options.bic_form) and was_confirmed:
        answered = Statement.BIC_FORM if options.bic_form else None
        sheet = replace(sheet, confirmed=tuple(s for s in needed if not s.is_doubt or s is answered))
    return replace(work, worksheet=sheet), cautions


def _with_reported_options(sheet: Worksheet, options: Namespace) -> Worksheet:
    if (options.kind or options.bic_form) and not sheet.asks_kind:
        raise InputError(
            "--kind and --bic-form are for fits that are given as loglik, bic or aic, and there is none."
        )
    kind = ModelKind(options.kind) if options.kind else sheet.kind
    form = BicForm(options.bic_form) if options.bic_form else sheet.bic_form
    sheet = sheet.edited(kind=kind, bic_form=form)
    if options.other_n is None:
        return sheet
    if not sheet.stated_kind.rule.other_n:
        kinds = listed((kind for kind in ModelKind if kind.rule.other_n), last="or")
        raise InputError(f"--other-n is for models whose n can be counted in two ways: give --kind {kinds}.")
    return sheet.edited(other_n=str(read_whole("--other-n", options.other_n, 2)))


def _with_read_off_options(sheet: Worksheet, options: Namespace) -> Worksheet:
    """Each option's values take the place of those that the worksheet has saved."""
    for option, texts in (("at", options.at), ("solve", options.solve)):
        if texts and not sheet.data_candidates:
            raise InputError(f"--{option} is for candidates that are fitted to --data, and there is none.")
        try:
            for text in texts:
                read_number(text, sheet.decimal)
        except NumberError as error:
            raise InputError(f"--{option} {error}.") from None
        sheet = with_read_off(sheet, **{option: tuple(map(Wanted, texts))}) if texts else sheet
    return sheet


def _with_error_option(sheet: Worksheet, options: Namespace) -> Worksheet:
    (kind, text), *others = options.errors
    if others:
        given = listed(f"--{each}" for each, _ in options.errors)
        raise InputError(f"{given} are each an error model, and a worksheet has only one. Give one of them.")
    if not sheet.data_candidates:
        raise InputError(f"--{kind} is for candidates that are fitted to --data, and there is none.")
    if not text.strip() and kind is not ErrorKind.RUNS:
        raise InputError(f"--{kind} is empty. Give a column.")
    columns = _column_names(sheet.data)
    if kind is ErrorKind.SPREAD:
        return with_errors(sheet, ErrorModel(kind, along=quote(text) if text in columns else text.strip()))
    has_weights = options.weights or any(c.weights_beside(None) for c in sheet.data_candidates)
    if kind is ErrorKind.ERROR_BARS and has_weights:
        raise InputError("Error bars take the place of weights. Give --error-bars or weights, but not both.")
    is_one = text in columns or kind is ErrorKind.ERROR_BARS or set(text.strip()) == {":"}
    names = [text] if is_one else re.findall(r"(?:`[^`]*`|[^:])+", text.strip())
    found = (name if name in columns else name.strip().strip("`") for name in names)
    return with_errors(sheet, ErrorModel(kind, tuple(found)))


def search_from_options(options: Namespace) -> Worksheet:
    """A worksheet that holds just the table and the settings for `search`."""
    top = None if options.top is None else read_whole("--top", options.top, 1)
    if top and options.method != Method.EXHAUSTIVE:
        raise InputError(
            f"--top needs an exhaustive search: a {options.method} search meets only a few subsets."
        )
    if top and top > limits.TOP_SUBSETS:
        raise InputError(f"--top is {top:,}, but a search lists at most {limits.TOP_SUBSETS:,} subsets.")
    settings = SearchSettings(
        options.formula,
        Method(options.method),
        options.best_only,
        tuple(options.keep),
        None if options.max_size is None else read_whole("--max-size", options.max_size),
        options.split_factors,
        bool(options.cv),
        family_named(options.family),
        top,
    )
    return _with_data(Worksheet(search=settings), options)[0]


def _candidates(
    kind: CandidateSource, text: str, n: int | None, data: Data | None
) -> tuple[list[Candidate], list[str]]:
    """An option's candidates, and a message for each fit of a printout that cannot be one."""
    if kind is CandidateSource.MODEL:
        return [_read_model(text, _column_names(data))], []
    if kind in DATA_KINDS:
        return [_read_fitted(kind, text)], []
    from core.files.printout import read_printout_file

    paste, file = read_printout_file(Path(text)), Path(text).name
    left_out = [f"{file}: {message}" for message in paste.left_out]
    for message in left_out:
        print(message, file=sys.stderr)
    models = paste.models
    if n is None and (rows := next((model.grouped_rows for model in models if model.grouped_rows), None)):
        raise InputError(
            f"{file} shows {rows} rows, and each is a group of trials. "
            "Give the number of trials in all rows together with --n."
        )
    if n is None and any(model.needs_n for model in models):
        raise InputError(f"{file} does not show n. Give the number of observations with --n.")
    if other := next((model.n for model in models if n and not model.allows(n)), None):
        raise InputError(f"--n is {n}, but {file} shows {other} observations.")
    return [model.candidate(n) for model in models], left_out


def _column_names(data: Data | None) -> list[str]:
    return [column.name for column in data.table.columns] if data else []


def _with_data(sheet: Worksheet, options: Namespace) -> tuple[Worksheet, str]:
    """With the options' table, weights and folds, and what to say about what the table changed."""
    folds, said = None, ""
    if options.cv:
        folds = _read_folds(options.cv, options.folds, options.seed, options.group)
    elif options.folds or options.group or options.seed:
        raise InputError("--folds, --seed and --group choose the folds of --cv, so give --cv too.")
    if options.data:
        from core.files.data import with_table_read

        if sheet.data and options.weights is not None:
            sheet = sheet.with_data(weights=None)  # So that nothing is said of weights that are replaced.
        header = None if options.header_row is None else read_whole("--header-row", options.header_row)
        separator = options.separator.replace("\\t", "\t")
        layout = Layout(options.sheet, separator, options.decimal, header, options.encoding, options.turn)
        sheet, said = with_table_read(sheet, options.data, layout)
    elif options.sheet or options.separator or options.header_row or options.encoding or options.turn:
        raise InputError(
            "--sheet, --separator, --header-row, --encoding and --turn describe a file, so give --data too."
        )
    if options.weights is not None:
        if sheet.data is None:
            raise InputError("--weights names a column, so give --data too.")
        sheet = sheet.with_data(weights=_read_weights(options.weights, _column_names(sheet.data)))
    return sheet.edited(folds=folds or sheet.folds, decimal=options.decimal or sheet.decimal), said
