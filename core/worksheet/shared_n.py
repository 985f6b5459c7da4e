"""Lets later rows take the n that is typed in the first."""

from core.base.findings import CandidateField
from core.worksheet.candidates import Measure, TypedCandidate
from core.worksheet.inputs import Worksheet


class SharedN:
    """Copies the first typed candidate's n into later rows, and remembers which n are its own copies.

    It fills only an n that is empty or is such a copy, so an n that the user gave is never overwritten.
    """

    def __init__(self) -> None:
        self._copies: dict[int, str] = {}  # The text that was put in, by the candidate's id.

    def with_typed(self, sheet: Worksheet, place: CandidateField, text: str) -> Worksheet:
        """The worksheet after `text` is typed in a field."""
        id, field = place
        sheet = sheet.with_field(id, field, text)
        if field != "n":
            return sheet
        self._copies.pop(id, None)
        first, *later = sheet.typed_candidates
        if id == first.id:
            for candidate in filter(self._follows, later):
                self._copies[candidate.id] = text
                sheet = sheet.with_field(candidate.id, "n", text)
        return sheet

    def copies_of(self, place: CandidateField | None) -> list[CandidateField]:
        """The fields that may be half-typed because this one is."""
        return [(id, "n") for id in self._copies] if place and place[1] == "n" else []

    def release_finished(self, sheet: Worksheet) -> None:
        """Once a row has its fit, its n is its own: correcting the first n then shows as a mismatch."""
        unfinished = {c.id for c in sheet.typed_candidates if not c.value.strip()}
        self._copies = {id: text for id, text in self._copies.items() if id in unfinished}

    def release_all(self) -> None:
        """For any change but typing, since a paste may have made a copy the user's own."""
        self._copies.clear()

    def _follows(self, candidate: TypedCandidate) -> bool:
        # A printout with no n says nothing of its observations, so only the user can give that.
        # A table of BICs has been ranked without it, so one n serves for all its rows.
        is_open = not candidate.n.strip() or candidate.n == self._copies.get(candidate.id)
        return is_open and (candidate.printed is None or candidate.measure is Measure.BIC)
