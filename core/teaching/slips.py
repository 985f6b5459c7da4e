"""The known slips, in a learner's words."""

from enum import Enum

_CANCELS = "It cancels in the difference, but k counts it."


class Slip(Enum):
    """Each value is a label for the marks, what happened, and what to do."""

    MISSED_MISMATCH = (
        "compared the incomparable",
        "These candidates cannot be compared.",
        "Look again at what each one explains, how many observations it uses, and how its fit is given.",
    )
    FALSE_ALARM = (
        "saw a difference that is not there",
        "The candidates do not differ in that way.",
        "They may have different predictors; the response, the rows and the kind of fit have to match.",
    )
    NO_VARIANCE = ("variance left out", "That is the count without the error variance.", _CANCELS)
    NO_INTERCEPT = ("intercept left out", "That is the count without the intercept.", _CANCELS)
    NEITHER_COUNTED = (
        "intercept and variance left out",
        "That is the count without the intercept and the error variance.",
        "Both cancel in the difference, but k counts them.",
    )
    COUNTED_TWICE = (
        "one parameter counted twice",
        "That counts one parameter twice.",
        "Check what the count that you were given already includes.",
    )
    TERMS = (
        "terms counted, not coefficients",
        "That counts terms, not coefficients.",
        "A factor has one coefficient for each level after its first.",
    )
    BASE_10 = (
        "base-10 logarithm",
        "That is the value with base-10 logarithms.",
        "BIC uses the natural logarithm: the ln key on a calculator, LN() in a spreadsheet.",
    )
    UPSIDE_DOWN = (
        "ratio upside down",
        "That is the value with the ratio upside down.",
        "The larger model, C, goes on top.",
    )
    BACKWARDS = (
        "subtracted the wrong way round",
        "That is the difference the wrong way round.",
        "Take the larger model's figure less the simpler one's.",
    )
    NO_N = ("no factor n", "That is the logarithm alone, without the factor n.", "Multiply it by n.")
    HALF_N = (
        "n/2 in place of n",
        "That is the value with n/2 in place of n.",
        "The log-likelihood has n/2, but BIC doubles it.",
    )
    NO_MINUS_2 = (
        "factor −2 left out",
        "That is the difference of the log-likelihoods, without the factor −2.",
        "BIC is built from −2ℓ.",
    )
    NO_LOGARITHM = ("no logarithm", "That is the value with no logarithm.", "Take ln before you multiply.")
    VARIANCES = (
        "residual variances in place of RSS",
        "That is the value with residual variances in place of RSS.",
        "Use RSS itself, not RSS / (n − p).",
    )
    STANDARD_ERRORS = (
        "standard errors in place of RSS",
        "That is the value with residual standard errors in place of RSS.",
        "Work out RSS = s² (n − p) first.",
    )
    R2_RATIO = (
        "R² in place of 1 − R²",
        "That is the value with R² in place of 1 − R².",
        "RSS goes with 1 − R².",
    )
    ROUNDED_EARLY = (
        "logarithm rounded too early",
        "That is the value when the logarithm is rounded too early.",
        "Keep at least four decimals until you have multiplied.",
    )
    RATIO_ROUNDED = (
        "ratio rounded too early",
        "That is the value when the ratio is rounded too early.",
        "Keep all its digits until you have taken the logarithm.",
    )
    WHOLE_COUNT = (
        "k of C in place of the difference",
        "That is the larger model's whole count times ln n.",
        "Use the difference in k: both models pay for the parameters that they share.",
    )
    ONE_PARAMETER = (
        "charged for one parameter only",
        "That is the cost of one parameter.",
        "Multiply ln n by the difference in k.",
    )
    AIC = ("AIC's penalty", "That is AIC's penalty, 2 for each parameter.", "BIC charges ln n for each.")
    ADDED = (
        "added, not multiplied",
        "That is the difference in k added to ln n.",
        "Multiply them: each added parameter costs ln n.",
    )
    SUBTRACTED = (
        "penalty subtracted",
        "That is the value with the penalty subtracted.",
        "The penalty counts against the larger model, so add it.",
    )
    SIGN_DROPPED = (
        "fit term's sign dropped",
        "That is the value without the fit term's minus sign.",
        "A better fit lowers BIC, so keep the sign.",
    )
    SIGN_BACKWARDS = (
        "sign read backwards",
        "That reads the sign backwards.",
        "Lower BIC is better, so a negative difference favors C, and a positive one S.",
    )
    SMALLER_RSS = (
        "the smaller RSS wins",
        "That takes the smaller RSS, or the better fit, to win.",
        "A better fit wins only if it outweighs the penalty.",
    )
    SAME_RANKING = (
        "ranking carried over to another n",
        "That is the ranking at the actual n.",
        "Work out both terms again with the new n: they grow at different rates.",
    )

    def __init__(self, label: str, problem: str, remedy: str) -> None:
        self.label, self.problem, self.remedy = label, problem, remedy
