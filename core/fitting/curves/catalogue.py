"""The curves that can be chosen without typing. They are data only: one solver fits them all."""

from msgspec.structs import replace

from core.fitting.curves.catalogue_entry import CatalogueEntry, CurveFamily, LimitingCurve, ParameterMeaning

_NO_PLATEAU = "the data do not level off"
_LEVEL_AT_ONCE = "the data are already level at the lowest x above 0"
_STEP = "the data jump between two neighboring values of x"
_GONE_AT_ONCE = "the change is over before the second value of x"
_STRAIGHT = "the data do not bend as this curve does"
_NO_START = "the data do not level off at low x"
_CORNER = "the data turn a sharp corner"
_LOPSIDED = "the data are as lopsided as this curve can be"
_NO_BASELINE = "the data show no baseline"
_NO_PEAK = "the data show no peak"

_VMAX = ParameterMeaning("Vmax", "the plateau at high x", 10, _NO_PLATEAU, _NO_PLATEAU)
_KM = ParameterMeaning("Km", "the x that gives half of Vmax", 1.5, _NO_PLATEAU, _LEVEL_AT_ONCE, positive=True)
_ZERO_DOSE = ParameterMeaning("A", "the response at a dose of 0", 1, _NO_START, _NO_START, word="Bottom")
_HIGH_DOSE = ParameterMeaning(
    "B", "the response at a very high dose", 10, _NO_PLATEAU, _NO_PLATEAU, word="Top"
)
_HALF_DOSE = ParameterMeaning(
    "C", "the dose that gives half of the effect", 1, _NO_PLATEAU, _NO_START, positive=True, word="EC50"
)
_STEEPNESS = ParameterMeaning("h", "the steepness", 2, _STEP, _STRAIGHT, positive=True, word="Hill")
_DECAY_RATE = ParameterMeaning(
    "k", "the rate of decay", 0.5, _GONE_AT_ONCE, _STRAIGHT, positive=True, time="Half-life"
)
_PHASE_RATE = ParameterMeaning(
    "k1",
    "the rate of that phase",
    2,
    "one phase is over at once",
    "one phase is level",
    positive=True,
    time="Half-life",
)
_GROWTH_PLATEAU = ParameterMeaning(
    "A", "the level that it approaches", 10, _NO_PLATEAU, _NO_PLATEAU, word="Plateau"
)
_GROWTH_RATE = ParameterMeaning("k", "the rate of growth", 1, _STEP, _STRAIGHT, positive=True)
_DOSES = (0.01, 100)

_LINE = LimitingCurve("a + b * x")
_POWER_OR_LOG = (LimitingCurve("a + b * x^h", ("h",)), LimitingCurve("a + b * log(x)"))

CATALOGUE = (
    CatalogueEntry(
        "michaelis-menten",
        "Michaelis–Menten",
        CurveFamily.SATURATION,
        "Vmax * x / (Km + x)",
        "Rises from 0 and levels off, like an enzyme's rate or binding to one site.",
        (_VMAX, _KM),
    ),
    CatalogueEntry(
        "hill",
        "Hill",
        CurveFamily.SATURATION,
        "Vmax / (1 + (K / x)^h)",
        "Rises from 0 to a plateau, in an S shape when the sites help each other.",
        (_VMAX, replace(_KM, name="K", example=4, word="Khalf"), _STEEPNESS),
    ),
    CatalogueEntry(
        "substrate-inhibition",
        "Substrate inhibition",
        CurveFamily.SATURATION,
        "Vmax * x / (Km + x + x^2 / Ki)",
        "Rises, then falls again, because much substrate slows the enzyme.",
        (
            ParameterMeaning("Vmax", "the plateau if there were no inhibition", 10),
            ParameterMeaning(
                "Km",
                "the x that would give half of Vmax with no inhibition",
                1.5,
                "the data show no level part",
                "the data do not rise at low x",
                positive=True,
            ),
            ParameterMeaning(
                "Ki",
                "the inhibition constant; lower means stronger inhibition",
                3,
                "the data do not fall at high x",
                "the data show no level part",
                positive=True,
            ),
        ),
    ),
    CatalogueEntry(
        "dose-response-3",
        "Dose–response, 3 parameters",
        CurveFamily.DOSE_RESPONSE,
        "B + (A - B) / (1 + x / C)",
        "Moves from one plateau to another as the dose rises, with the standard steepness.",
        (_ZERO_DOSE, _HIGH_DOSE, _HALF_DOSE),
        _DOSES,
        example_log_x=True,
        limits=(_LINE,),
        short_name="3-parameter curve",
    ),
    CatalogueEntry(
        "dose-response-4",
        "Dose–response, 4 parameters",
        CurveFamily.DOSE_RESPONSE,
        "B + (A - B) / (1 + (x / C)^h)",
        "Moves from one plateau to another as the dose rises, with any steepness.",
        (_ZERO_DOSE, _HIGH_DOSE, _HALF_DOSE, _STEEPNESS),
        _DOSES,
        example_log_x=True,
        limits=_POWER_OR_LOG,
        short_name="4-parameter curve",
    ),
    CatalogueEntry(
        "dose-response-5",
        "Dose–response, 5 parameters",
        CurveFamily.DOSE_RESPONSE,
        "B + (A - B) / (1 + (x / C)^h)^s",
        "Moves from one plateau to another, and bends more sharply at one end than at the other.",
        (  # Which of A and B is the top depends on the fit, so they keep their letters.
            ParameterMeaning(
                "A", "the response at a dose of 0, or at a high dose if the steepness is negative", 1
            ),
            ParameterMeaning("B", "the response at the other end", 10),
            ParameterMeaning(
                "C", "a dose near the bend; it is the EC50 only if the curve is symmetric", 0.3, positive=True
            ),
            ParameterMeaning("h", "the steepness", 3, _CORNER, _CORNER, word="Hill"),
            ParameterMeaning(
                "s",
                "1 if the curve is symmetric",
                0.25,
                _LOPSIDED,
                _LOPSIDED,
                positive=True,
                word="Asymmetry",
            ),
        ),
        _DOSES,
        example_log_x=True,
        limits=_POWER_OR_LOG,
        short_name="5-parameter curve",
    ),
    CatalogueEntry(
        "decay",
        "Decay",
        CurveFamily.DECAY,
        "A * exp(-k * x)",
        "Falls toward 0, losing the same share in each step of x.",
        (ParameterMeaning("A", "the value at x = 0", 10, word="Y0"), _DECAY_RATE),
    ),
    CatalogueEntry(
        "decay-to-plateau",
        "Decay to a plateau",
        CurveFamily.DECAY,
        "P + A * exp(-k * x)",
        "Approaches a plateau, closing the same share of the distance in each step of x.",
        (
            ParameterMeaning(
                "P", "the level that it approaches", 3, _NO_PLATEAU, _NO_PLATEAU, word="Plateau"
            ),
            ParameterMeaning("A", "the distance above the plateau at x = 0", 7, word="Span"),
            _DECAY_RATE,
        ),
        limits=(_LINE,),
    ),
    CatalogueEntry(
        "two-phase-decay",
        "Two-phase decay",
        CurveFamily.DECAY,
        "A1 * exp(-k1 * x) + A2 * exp(-k2 * x)",
        "Falls toward 0 as the sum of a fast decay and a slow one.",
        (
            ParameterMeaning("A1", "the size of one phase at x = 0", 6),
            _PHASE_RATE,
            ParameterMeaning("A2", "the size of the other phase at x = 0", 4),
            replace(_PHASE_RATE, name="k2", example=0.15),
        ),
        limits=(LimitingCurve("(a + b * x) * exp(-k * x)", ("k",), shifts_x=True),),
    ),
    CatalogueEntry(
        "rise-to-plateau",
        "Rise to a plateau",
        CurveFamily.GROWTH,
        "A * (1 - exp(-k * x))",
        "Rises from 0, fastest at the start, and levels off.",
        (
            _GROWTH_PLATEAU,
            ParameterMeaning(
                "k", "the rate", 0.5, _LEVEL_AT_ONCE, _NO_PLATEAU, positive=True, time="Half-time"
            ),
        ),
    ),
    CatalogueEntry(
        "exponential-growth",
        "Exponential growth",
        CurveFamily.GROWTH,
        "A * exp(k * x)",
        "Grows by the same share in each step of x, without end.",
        (
            ParameterMeaning("A", "the value at x = 0", 1, word="Y0"),
            ParameterMeaning(
                "k",
                "the rate of growth",
                0.35,
                "the data grow only at the last value of x",
                "the data do not grow",
                positive=True,
                time="Doubling time",
            ),
        ),
    ),
    CatalogueEntry(
        "logistic-growth",
        "Logistic growth",
        CurveFamily.GROWTH,
        "A / (1 + exp(-k * (x - m)))",
        "Grows in a symmetric S shape from 0 to a plateau.",
        (
            _GROWTH_PLATEAU,
            replace(_GROWTH_RATE, time="Early doubling time"),
            ParameterMeaning("m", "the x at half of the plateau", 5, _NO_PLATEAU, word="Midpoint"),
        ),
    ),
    CatalogueEntry(
        "gompertz-growth",
        "Gompertz growth",
        CurveFamily.GROWTH,
        "A * exp(-exp(-k * (x - m)))",
        "Grows in an S shape that starts quickly and nears its plateau slowly.",
        (
            _GROWTH_PLATEAU,
            _GROWTH_RATE,
            ParameterMeaning("m", "the x of the fastest growth", 3, _NO_PLATEAU, word="Inflection"),
        ),
        limits=(LimitingCurve("A * exp(k * x)", ("k",), shifts_x=True),),
    ),
    CatalogueEntry(
        "power-law",
        "Power law",
        CurveFamily.OTHER,
        "A * x^b",
        "Changes by the same factor each time that x doubles.",
        (
            ParameterMeaning("A", "the value at x = 1", 1),
            ParameterMeaning(
                "b",
                "the power",
                0.5,
                "the data leave 0 only at the highest x",
                "the data leave 0 only at the lowest x",
                positive_if_x_has_zero=True,
            ),
        ),
    ),
    CatalogueEntry(
        "peak",
        "Peak",
        CurveFamily.OTHER,
        "B + A * exp(-0.5 * ((x - m) / w)^2)",
        "A bell-shaped peak or dip on a level baseline.",
        (
            ParameterMeaning(
                "B", "the level far from the peak", 1, _NO_BASELINE, _NO_BASELINE, word="Baseline"
            ),
            ParameterMeaning("A", "the height above the baseline", 9, word="Height"),
            ParameterMeaning("m", "the x at the center", 5, _NO_PEAK, _NO_PEAK, word="Center"),
            ParameterMeaning(
                "w",
                "the width, as a standard deviation",
                1,
                _NO_BASELINE,
                at_least="spacing(x) / 2",
                word="Width",
            ),
        ),
        limits=(LimitingCurve("B + A * exp(k * x)", shifts_x=True), LimitingCurve("a + b * x + c * x^2")),
    ),
    CatalogueEntry(
        "broken-line",
        "Broken line",
        CurveFamily.OTHER,
        "a + b * x + c * pmax(x - x0, 0)",
        "Two straight lines that meet at a corner.",
        (
            ParameterMeaning("a", "the first line's value at x = 0", 1),
            ParameterMeaning("b", "the slope before the corner", 0.2),
            ParameterMeaning("c", "the change in slope at the corner", 1.5),
            ParameterMeaning(
                "x0", "the x at the corner", 5, at_least="min(x)", at_most="max(x)", word="Corner"
            ),
        ),
    ),
)


def plain_form(entry: CatalogueEntry) -> CatalogueEntry:
    """The entry as it is listed here, whatever scale it was put on."""
    return next(listed for listed in CATALOGUE if listed.key == entry.key)


def usual_rivals(entry: CatalogueEntry) -> tuple[CatalogueEntry, ...]:
    """The other curves of its family."""
    return tuple(other for other in CATALOGUE if other.family is entry.family and other.key != entry.key)
