"""A model as a printout gives it, and the candidate that it becomes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from core.files.printouts.routes import Route
from core.files.printouts.sizes import Size
from core.phrases import clipped, quoted
from core.work import InputError
from core.worksheet import Evidence, Printed, TypedCandidate

_LONGEST_NAME = 60
_INTERCEPTS = {"(Intercept)", "Intercept", "const", "(Constant)", "Constant", "_cons"}


@dataclass(frozen=True)
class PrintedModel:
    program: str
    size: Size
    route: Route
    response: str = ""
    formula: str = ""  # As printed, or put together from the predictors.
    label: str = ""  # What the user called it in the program.
    weights: str | None = ""  # As in `Printed`.

    @property
    def name(self) -> str:
        return clipped(self.label or self.formula or f"{self.program} fit", _LONGEST_NAME)

    @property
    def n(self) -> int | None:
        """None if it must be asked for."""
        return self.size.n

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """For n, then p (or k), then the RSS (or log-likelihood). An n that is not printed has no line."""
        return self.size.of_n, self.size.of_count, self.route.evidence

    def candidate(self, n: int | None = None) -> TypedCandidate:
        """`n` is used only if the printout has none."""
        size = self.size if self.n is not None or n is None else self.size.with_n(n, "as you gave it")
        if size.n is None:
            raise InputError(
                f"The printout does not show n for {quoted(self.name)}. Give the number of observations."
            )
        evidence = replace(self, size=size).evidence
        return TypedCandidate(
            0,
            self.name,
            self.response,
            n=str(size.n),
            count=str(size.count),
            measure=self.route.measure,
            value=self.route.value,
            printed=Printed(self.program, evidence, self.route.bounds, self.weights),
        )


def formula_from(response: str, coefficients: Iterable[str]) -> str:
    """`y ~ a + b` from the names in a table of coefficients; empty if there are none."""
    names = dict.fromkeys(name for name in coefficients if name)
    terms = " + ".join(name for name in names if name not in _INTERCEPTS)
    if not response:
        return terms
    return f"{response} ~ {terms or 1}" if names else ""
