"""The forms in which programs print a BIC, and the kinds of model. Each is declared once, and asked."""

from enum import StrEnum

from core.base.record import Record, Value


class FormRule(Value):
    """One way to print a BIC. A program prints its AIC in the same way."""

    label: str
    formula: str
    factor: int  # Times a printed figure, it gives the standard one.
    is_per_observation: bool = False  # The figure must also be multiplied by n.

    @property
    def meaning(self) -> str:
        return f"{self.formula}, so {'lower' if self.factor > 0 else 'higher'} is better"

    @property
    def claim(self) -> str:
        """What the user confirms, where no arithmetic shows the form."""
        return f"The program's BIC is {self.meaning}"

    def multiplier(self, n: int) -> int:
        return self.factor * n if self.is_per_observation else self.factor


class BicForm(StrEnum):
    STANDARD = "standard"
    NEGATED = "negated"
    HALVED = "halved"
    PER_OBSERVATION = "per-observation"

    @property
    def rule(self) -> FormRule:
        return _FORMS[self]


_FORMS = {
    BicForm.STANDARD: FormRule("Lower is better (most programs)", "−2ℓ + k ln n", 1),
    BicForm.NEGATED: FormRule("Higher is better (mclust)", "2ℓ − k ln n", -1),
    BicForm.HALVED: FormRule("Higher is better, halved (pgmpy)", "ℓ − (k/2) ln n", -2),
    BicForm.PER_OBSERVATION: FormRule("Divided by n (EViews)", "(−2ℓ + k ln n) / n", 1, True),
}


class KindRule(Value):
    """What the steps say about one kind of model, and how a paste shows that it is that kind."""

    label: str
    statement: str  # What the user confirms in step 1, besides the same observations.
    k_counts: str
    n_is: str
    commands: str = ""  # The functions that fit it, with spaces between them.
    titles: str = ""  # A pattern for the title of its printout, or for a heading or a name in a table.
    other_n: str = ""  # What else n may count, where programs disagree.
    relates_rows: bool = False  # It does not assume independent observations.
    why_no_test: str = ""  # Where the gain in fit does not follow χ², even if one model holds the other.


class ModelKind(StrEnum):
    REGRESSION = "regression"
    MIXED = "mixed"
    TIME_SERIES = "time-series"
    MIXTURE = "mixture"
    STRUCTURAL = "structural-equations"
    SURVIVAL = "survival"
    DISTRIBUTION = "distribution"
    CHI_SQUARED = "chi-squared"

    @property
    def rule(self) -> KindRule:
        return _KINDS[self]


_KINDS = {
    ModelKind.REGRESSION: KindRule(
        "Regression, or another kind",
        "One program fitted them by maximum likelihood, not REML, and counted k the same way",
        "every estimated parameter",
        "the number of observations",
        commands="lm glm aov nls nlsLM gam bam glm.nb polr multinom zeroinfl hurdle betareg",
    ),
    ModelKind.MIXED: KindRule(
        "Mixed models",
        "One program fitted them all by maximum likelihood, or all by REML with the same fixed effects",
        "the fixed effects, the variances and the covariances. Under REML, SAS and SPSS leave out the "
        "fixed effects",
        "the number of rows in lme4 and nlme, and of subjects in SAS. Under REML, nlme subtracts the "
        "number of fixed effects",
        commands="lmer glmer glmer.nb nlmer lme nlme gls gnls glmmTMB",
        titles=r"mixed.(?:effects )?model|fit by REML|\(.+ .+\).*\bnpar\b",
        other_n="subjects or rows",
        why_no_test="they are mixed models, where χ² does not hold for a variance, or for fits by REML",
        relates_rows=True,
    ),
    ModelKind.TIME_SERIES: KindRule(
        "Time series",
        "One program fitted them to one series, with the same transform and the same differencing, and no "
        "ets model stands beside an ARIMA model",
        "the AR and MA terms, any constant and regressors, and the variance",
        "the length of the series after differencing, which statsmodels does not print",
        commands="arima Arima auto.arima ets ARIMA SARIMAX",
        titles=r"ARI?MAX? ?\(|\bETS\b",
        relates_rows=True,
    ),
    ModelKind.MIXTURE: KindRule(
        "Mixtures or latent classes",
        "One program fitted them by maximum likelihood, to the same cases and the same variables",
        "the shares of all classes but one, and each class's own parameters",
        "the number of cases",
        commands="Mclust densityMclust mclustBIC poLCA flexmix",
        titles=r"mixture|mclust|latent (?:class|profile)|\bentropy\b|Best BIC values",
        why_no_test="they are mixtures, where the gain from one more class does not follow χ²",
    ),
    ModelKind.STRUCTURAL: KindRule(
        "Structural equations",
        "One program fitted them by maximum likelihood, to the same cases and the same observed variables",
        "the free parameters. It is not the df of χ²",
        "the number of cases",
        commands="cfa sem lavaan growth",
        titles=r"Chi-Squared Difference Test|\bRMSEA\b",
    ),
    ModelKind.SURVIVAL: KindRule(
        "Survival models",
        "One program fitted them, and either all are Cox models or none is",
        "the coefficients. A parametric model also has an intercept, and usually a scale",
        "the number of events in R's coxph, and of rows in survreg",
        commands="coxph cph survreg flexsurvreg psm",
        titles=r"(?<!box.)(?<![a-z])cox(?!.{1,5}snell)",
        other_n="events or rows",
    ),
    ModelKind.DISTRIBUTION: KindRule(
        "Distributions",
        "They were fitted by maximum likelihood to values on one scale, and either all are continuous or "
        "all are discrete",
        "the fitted parameters",
        "the number of values",
        commands="fitdist fitdistr",
        titles=r"\d-mle-|Fitting of the distribution",
    ),
    ModelKind.CHI_SQUARED: KindRule(
        "χ² with known error bars",
        "Every fit has the same points and the same error bars, and its χ² stands for −2ℓ",
        "the fitted parameters. No variance is estimated",
        "the number of points",
    ),
}


class LikelihoodType(StrEnum):
    """Likelihoods of two types cannot be ranked together."""

    DENSITY = "density"
    PROBABILITY = "probability"
    REML = "reml"
    PARTIAL = "partial"
    ETS = "ets"


class Fitted(Record):
    """What a paste shows of how a model was fitted. An empty field is not shown."""

    kind: ModelKind | None = None
    likelihood: LikelihoodType | None = None
    fixed_effects: str = ""  # Only of a REML fit.
    differencing: str = ""
    form: BicForm | None = None
    warning: str = ""  # The program's own words, if it said that the fits cannot be compared.
