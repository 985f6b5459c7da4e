"""Problems as data: the name of each kind, what is wrong, what to do, and where. And how an action fails."""

from collections.abc import Iterable
from enum import StrEnum

from core.base.record import Record

# A candidate's id and the name of one of its fields.
CandidateField = tuple[int, str]


class Code(StrEnum):
    # Any candidate
    UNFINISHED = "unfinished"
    TOO_FEW = "too-few"
    DUPLICATE_NAME = "duplicate-name"
    NO_DATA = "no-data"
    EXACT_FIT = "exact-fit"

    # Typed figures
    AMBIGUOUS_NUMBER = "ambiguous-number"
    BAD_COUNT = "bad-count"
    BAD_N = "bad-n"
    BAD_NUMBER = "bad-number"
    BAD_VALUE = "bad-value"
    CONTRADICTION = "contradiction"
    DECIMAL_MARK = "decimal-mark"
    NO_COEFFICIENTS = "no-coefficients"
    NO_FREEDOM = "no-freedom"

    # The layout of a data file
    BARE_FORMULAS = "bare-formulas"
    CODE_PAGE = "code-page"
    COMMENTS = "comments"
    FOOTER = "footer"
    HEADER_GROUPS = "header-groups"
    HEADER_ROWS = "header-rows"
    HIDDEN_ROWS = "hidden-rows"
    MERGED_CELLS = "merged-cells"
    MIXED_DECIMAL = "mixed-decimal"
    NO_HEADER = "no-header"
    NUMERIC_HEADER = "numeric-header"
    OPEN_QUOTE = "open-quote"
    OTHER_SHEETS = "other-sheets"
    REPEATED_HEADER = "repeated-header"
    ROWS_APART = "rows-apart"
    SIDE_BLOCK = "side-block"
    SIDEWAYS = "sideways"
    THOUSANDS = "thousands"
    TITLE_ROWS = "title-rows"
    TWO_COLUMNS = "two-columns"
    UNEVEN_ROWS = "uneven-rows"
    UNITS_ROW = "units-row"
    UNNAMED_COLUMN = "unnamed-column"

    # A table's rows and cells
    BRACKETED_NUMBERS = "bracketed-numbers"
    CORRECTIONS_DROPPED = "corrections-dropped"
    LEADING_ZEROS = "leading-zeros"
    MIDNIGHT = "midnight"
    NEW_TABLE = "new-table"
    NUMBERS_WITH_UNITS = "numbers-with-units"
    PERCENT = "percent"
    POSSIBLE_TOTAL = "possible-total"
    SIMILAR_LEVELS = "similar-levels"
    TIMES = "times"
    TOTAL_LEVEL = "total-level"
    TOTALS_ROW = "totals-row"

    # Formulas
    BARE_POWER = "bare-power"
    BARE_RATIO = "bare-ratio"
    CALL_ARGUMENT = "call-argument"
    DUPLICATE_COLUMN = "duplicate-column"
    LIMIT = "limit"
    MISSING_CODE = "missing-code"
    MISSING_IN_SUMMARY = "missing-in-summary"
    MIXED_MODEL = "mixed-model"
    NO_RESPONSE = "no-response"
    NOT_FINITE = "not-finite"
    OTHER_CALL = "other-call"
    OTHER_DATE = "other-date"
    RESPONSE_AS_TERM = "response-as-term"
    ROW_LABELS = "row-labels"
    STRAY_CELLS = "stray-cells"
    SYNTAX = "syntax"
    TEXT_COLUMN = "text-column"
    UNKNOWN_COLUMN = "unknown-column"
    UNKNOWN_FUNCTION = "unknown-function"
    UNKNOWN_LEVEL = "unknown-level"

    # Curves
    BAD_CONDITION = "bad-condition"
    CURVE_AS_FORMULA = "curve-as-formula"
    EQUAL_SOLUTIONS = "equal-solutions"
    LIKE_A_COLUMN = "like-a-column"
    LOG_DOSE = "log-dose"
    NO_COLUMN = "no-column"
    ON_BOUND = "on-bound"
    SHARP_STEP = "sharp-step"
    UNDETERMINED = "undetermined"

    # Fits to data
    ALIASED = "aliased"
    BAD_WEIGHTS = "bad-weights"
    DEGREE_TOO_HIGH = "degree-too-high"
    NO_ROWS = "no-rows"
    ONE_LEVEL = "one-level"
    OUT_OF_RANGE = "out-of-range"
    ROWS_ALONE = "rows-alone"
    ROWS_LEFT_OUT = "rows-left-out"
    TOO_FEW_ROWS = "too-few-rows"

    # Error models
    BAD_ERROR_MODEL = "bad-error-model"
    ERROR_MODEL = "error-model"
    RELATIVE_WEIGHTS = "relative-weights"
    SPREAD_AS_WEIGHTS = "spread-as-weights"

    # Families
    BAD_OUTCOME = "bad-outcome"
    GAUSSIAN_EXPOSURE = "gaussian-exposure"
    GAUSSIAN_ONE_TWO = "gaussian-one-two"
    GAUSSIAN_YES_NO = "gaussian-yes-no"
    LIKELIHOOD_NOT_MAXIMIZED = "likelihood-not-maximized"
    NO_OVERDISPERSION = "no-overdispersion"
    OVERDISPERSED_COUNTS = "overdispersed-counts"
    OVERDISPERSED_TRIALS = "overdispersed-trials"
    SEPARATED_WINNER = "separated-winner"
    SEPARATION = "separation"
    SMALL_COUNTS = "small-counts"
    TRIALS_COUNTED = "trials-counted"
    TRIALS_AS_NON_EVENTS = "trials-as-non-events"
    WRONG_FAMILY = "wrong-family"

    # Step 1
    COLUMNS_READ = "columns-read"
    COMMON_SCALE = "common-scale"
    DIFFERENT_RESPONSE = "different-response"
    DIFFERENT_WEIGHTS = "different-weights"
    MIXED_MEASURES = "mixed-measures"
    ROWS_STATED = "rows-stated"
    FIT_LEFT_OUT = "fit-left-out"
    UNCONFIRMED = "unconfirmed"
    UNEQUAL_N = "unequal-n"
    WEIGHTED = "weighted"

    # The verdict
    ADDED_CONSTANT = "added-constant"
    ASSUMPTION = "assumption"
    LAST_DIGIT = "last-digit"
    MISSES_ERROR_BARS = "misses-error-bars"
    NONE_FOLLOWS = "none-follows"
    ONE_ROW_DECIDES = "one-row-decides"
    SEARCHED = "searched"
    SMALL_SAMPLE = "small-sample"
    TOO_CLOSE = "too-close"

    # The subset search
    BAD_FOLDS = "bad-folds"
    CP_UNDEFINED = "cp-undefined"
    CV_UNDEFINED = "cv-undefined"
    MAX_SIZE = "max-size"
    NO_BACKWARD = "no-backward"
    NO_MINIMUM = "no-minimum"
    NO_TERMS = "no-terms"
    SEARCH_CANCELLED = "search-cancelled"
    SIZE_LIMIT = "size-limit"
    STEPWISE = "stepwise"
    SUBSET_ROWS = "subset-rows"
    UNKNOWN_TERM = "unknown-term"

    # A student's answers
    LOG = "log"
    NO_SLIP = "no-slip"
    NOT_COUNTED = "not-counted"
    SLIP = "slip"
    UNREADABLE = "unreadable"


class Severity(StrEnum):
    NOTE = "note"
    CAUTION = "caution"
    BLOCKER = "blocker"


class Finding(Record):
    """`problem` and `remedy` are plain sentences, with the user's own names and numbers."""

    code: Code
    severity: Severity
    problem: str
    remedy: str = ""
    beside: tuple[CandidateField, ...] = ()
    span: tuple[int, int] | None = None  # The characters at fault in a formula.
    column: str = ""  # The data column at fault.
    rows: tuple[int, ...] = ()  # Rows of the table, from 0, that the user may want to leave out.


def blockers(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(f for f in findings if f.severity is Severity.BLOCKER)


class InputError(Exception):
    """The input could not be used. The message is one line for the user, and names the cause."""
