"""n and p, from whichever two of n, p and the residual degrees of freedom a program prints."""

from decimal import Decimal

from msgspec.structs import replace

from core.base import limits
from core.base.findings import InputError
from core.base.record import Value
from core.text.phrases import counted, listed, quoted
from core.worksheet.candidates import Evidence
from core.worksheet.family import Family

_ABSENT = Evidence("n is not printed", "")


class Size(Value):
    """A printed fit's n and count of parameters, with the evidence for each. Impossible ones are refused."""

    n: int | None
    df: int | None  # Residual degrees of freedom.
    of_n: Evidence
    of_count: Evidence
    printed_count: int | None = None  # p, or k beside a log-likelihood, where it does not depend on n.
    assumed: bool = False  # n takes an intercept for granted.
    fewest_trials: int | None = None  # For grouped trials, where n is their number and is not printed.
    has_dispersion: bool = False  # The count is k, and is one more than the degrees of freedom show.
    count_text: str = ""  # k as it is printed, where it may be a fraction, as mgcv's is.

    def __post_init__(self) -> None:
        if self.df == 0:
            raise InputError(
                f"The printout leaves no residual degrees of freedom, in {quoted(self.of_count.line)}, so "
                "the fit is exact and has no BIC. Fit fewer coefficients."
            )
        if self.n is None:
            return
        if self.n > limits.OBSERVATIONS:
            raise InputError(f"n is {self.n:,}, and the limit is {limits.OBSERVATIONS:,} observations.")
        least = self.df or self.printed_count or 0
        if self.n <= least:
            bound = f"{least:,} residual degrees of freedom" if self.df else counted(least, "parameter")
            raise InputError(
                f"n is {self.n:,}, but it must be more than the printout's {bound}. "
                "Check the number of observations."
            )

    @property
    def count(self) -> int | None:
        """p, or k beside a log-likelihood."""
        if self.printed_count is None and self.n and self.df:
            return self.n - self.df + (1 if self.has_dispersion else 0)
        return self.printed_count

    def given(self, n: int) -> "Size":
        """With the user's n, where the printout has none or had to assume an intercept."""
        if self.fewest_trials and n < self.fewest_trials:
            raise InputError(
                f"n is {n:,}, but each row of this fit is a group of trials, so there are at least "
                f"{self.fewest_trials:,}. Give the number of trials in all rows together, not of rows."
            )
        if self.n is None:
            return self.with_n(n, "the trials, as you gave them" if self.fewest_trials else "as you gave it")
        if not self.assumed:
            return self
        if n not in (self.n, self.n - 1):
            raise InputError(
                f"n is {n:,}, but the table's degrees of freedom give {self.n:,} observations with an "
                f"intercept and {self.n - 1:,} without one. Check the number of observations."
            )
        return self.with_n(n, f"as you gave it, so there is {'an' if n == self.n else 'no'} intercept")

    def with_n(self, n: int, how: str, line: str = "") -> "Size":
        """A copy with this n, and the p that follows from it. `how` says where n came from."""
        of_n = Evidence(f"n = {n} ({how})", line)
        if self.df is None or self.has_dispersion:
            return replace(self, n=n, of_n=of_n)
        return Size(n, self.df, of_n, _p_by_difference(n, self.df, self.of_count.line))


UNSIZED = Size(None, None, _ABSENT, Evidence("k is not printed", ""))


def without_n(df: int, df_line: str) -> Size:
    """For a printout that shows only the residual degrees of freedom."""
    of_p = Evidence(f"p = n − {df} residual degrees of freedom", df_line)
    return Size(None, df, _ABSENT, of_p)


def with_dispersion(df: int, df_line: str) -> Size:
    """For a negative binomial fit that shows only the residual degrees of freedom."""
    of_k = Evidence(f"k = n − {df} residual degrees of freedom + 1 for the dispersion", df_line)
    return Size(None, df, _ABSENT, of_k, has_dispersion=True)


def with_count_only(symbol: str, count: Decimal | int, line: str) -> Size:
    """For a printout that shows only p or k. `symbol` says which."""
    whole = int(count) if count == int(count) else None
    return Size(None, None, _ABSENT, Evidence(f"{symbol} = {count}", line), whole, count_text=str(count))


def from_n_and_df(n: int, n_line: str, df: int, df_line: str) -> Size:
    return Size(n, df, Evidence(f"n = {n}", n_line), _p_by_difference(n, df, df_line))


def from_n_and_p(n: int, n_line: str, p: int, table_line: str) -> Size:
    return Size(n, max(n - p, 0), Evidence(f"n = {n}", n_line), _p_by_rows(p, table_line))


def from_df_and_p(df: int, df_line: str, p: int, table_line: str) -> Size:
    working = f"n = {df + p} ({df} residual degrees of freedom + {counted(p, 'coefficient')})"
    return Size(df + p, df, Evidence(working, df_line), _p_by_rows(p, table_line))


def from_total(total: int, total_line: str, df: int, df_line: str, intercept: bool | None) -> Size:
    """From an analysis of variance, whose total is n − 1 with an intercept and n without."""
    if intercept is None:
        return without_n(df, df_line)
    working = " + 1 for the intercept" if intercept else ", with no intercept"
    how = f"{total} total degrees of freedom{working}"
    return without_n(df, df_line).with_n(total + 1 if intercept else total, how, total_line)


def counting_k(size: Size, family: Family) -> Size:
    """Turns a size that counts the coefficients into one that counts all parameters."""
    p = size.count
    if p is None:
        raise InputError("The printout does not show the number of coefficients. Paste the fit's summary.")
    extras = [f"the {extra.name}" for extra in family.likelihood.extra_parameters]
    k, parts = p + len(extras), listed([counted(p, "coefficient"), *extras])
    of_k = Evidence(f"k = {k} ({family.label}: {parts})", size.of_count.line)
    return Size(size.n, None, size.of_n, of_k, k)


def awaiting_trials(size: Size, has_constant: bool) -> Size:
    """For grouped trials, where what the program calls its observations are rows.

    Where the likelihood has a constant for the grouping, some row must hold more than one trial.
    """
    rows = size.n or 0
    of_n = Evidence(f"n is the number of trials, and only the {rows} rows are printed", size.of_n.line)
    return Size(None, None, of_n, size.of_count, size.count, fewest_trials=rows + 1 if has_constant else rows)


def _p_by_difference(n: int, df: int, line: str) -> Evidence:
    return Evidence(f"p = {n - df} ({n} observations − {df} residual degrees of freedom)", line)


def _p_by_rows(p: int, line: str) -> Evidence:
    return Evidence(f"p = {p} (the estimates in the table of coefficients)", line)
