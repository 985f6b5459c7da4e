"""A pocket calculator: it reads a student's arithmetic, and checks the worksheet's own displayed lines."""

import re
from collections.abc import Callable
from decimal import Decimal, DecimalException
from functools import lru_cache

from core.base.findings import InputError
from core.text.numbers import DecimalMark, ln, readings
from core.text.phrases import quoted

_LONGEST = 300
_SPELLINGS = str.maketrans({"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "²": "^2", "[": "(", "]": ")"})
_TOKEN = re.compile(r"[\d.,]+(?:e[+-]?\d+)?|log10|[a-zπ]+|\*\*|\S")
_PI = Decimal("3.141592653589793238462643383")
_FUNCTIONS: dict[str, Callable[[Decimal], Decimal]] = {
    "ln": ln,
    "log10": Decimal.log10,
    "exp": Decimal.exp,
    "sqrt": Decimal.sqrt,
}


class UnclearLogarithm(InputError):
    """`log` is base 10 on a calculator and in a spreadsheet, but natural in R and Python."""


@lru_cache(maxsize=256)
def calculate(text: str, decimal: DecimalMark = ".") -> Decimal:
    """The value of `+ - * / ^`, brackets, ln, log10, exp and sqrt. `decimal` settles numbers like 1,234."""
    if len(text) > _LONGEST or text.count("(") + text.count("^") > _LONGEST // 6:
        raise InputError("That is too long to work out.")
    parser = _Parser(text.translate(_SPELLINGS).lower().strip().removeprefix("="), decimal)
    try:
        value = parser.sum()
    except DecimalException:
        value = Decimal("NaN")
    if not value.is_finite() or abs(value) > Decimal("1e9999"):
        raise InputError("That has no finite value: look for a division by 0, or ln of a number below 0.")
    if parser.next:
        raise InputError(f"{quoted(parser.next)} is not expected there.")
    return value


class _Parser:
    def __init__(self, text: str, decimal: DecimalMark) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(text))]
        self._decimal = decimal

    @property
    def next(self) -> str:
        return self._tokens[-1]

    def _takes(self, *tokens: str) -> str:
        return self._tokens.pop() if self.next in tokens else ""

    def sum(self) -> Decimal:
        value = self._product()
        while sign := self._takes("+", "-"):
            value += self._product() * (1 if sign == "+" else -1)
        return value

    def _product(self) -> Decimal:
        value = self._signed()
        while True:
            if self._takes("/"):
                value /= self._signed()
            elif self._takes("*", "x") or self.next in ("(", "π", "log", *_FUNCTIONS):
                value *= self._signed()
            else:
                return value

    def _signed(self) -> Decimal:
        negative = False
        while sign := self._takes("+", "-"):
            if sign == "-":
                negative = not negative
        value = self._atom()
        if self._takes("^", "**"):
            value **= self._signed()
        return -value if negative else value

    def _atom(self) -> Decimal:
        if not self.next:
            raise InputError("Something is missing at the end.")
        token = self._tokens.pop()
        if token == "(":
            value = self.sum()
            if not self._takes(")"):
                raise InputError("A bracket is not closed.")
            return value
        if token == "log":
            raise UnclearLogarithm("Did you mean ln? On a calculator, log is the base-10 logarithm.")
        if token in _FUNCTIONS:
            return _FUNCTIONS[token](self._atom())
        if token == "π":
            return _PI
        if found := readings(token):
            return (found.get(self._decimal) or next(iter(found.values()))).value
        raise InputError(f"{quoted(token)} is not a number, or ln, exp or sqrt.")
