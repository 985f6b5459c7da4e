"""The bases of the program's values. They are msgspec's structs, which load far sooner than dataclasses."""

from abc import ABCMeta
from typing import Any, dataclass_transform

from msgspec import Struct, StructMeta, field


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Value(Struct, frozen=True, dict=True, weakref=True):
    """Never changes, though it can have cached properties. With `eq=False`, it equals only itself."""


class _AbstractStructMeta(StructMeta, ABCMeta):
    """Both at once."""


class AbstractValue(Value, metaclass=_AbstractStructMeta):
    """A value that can have abstract methods."""


class Keyed(Value, eq=False):
    """A value that is compared, hashed and sorted by its `identity` alone."""

    def identity(self) -> Any:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.identity() == other.identity()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: "Keyed") -> bool:
        return bool(self.identity() < other.identity())

    def __hash__(self) -> int:
        return hash(self.identity())


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A value that is saved in a worksheet file."""
