"""All that a worksheet file holds: the inputs, a student's answers, and the last search."""

from zlib import crc32

import msgspec

from core.record import Record
from core.search.result import SearchResult
from core.teaching.progress import Progress
from core.worksheet import Worksheet


class SavedSearch(Record, frozen=True):
    inputs: str  # From `search_inputs`.
    result: SearchResult


class SavedWork(Record, frozen=True):
    worksheet: Worksheet
    progress: Progress = Progress()
    search: SavedSearch | None = None

    @property
    def current_search(self) -> SearchResult | None:
        """The last search's result, unless its inputs have changed since."""
        return (
            self.search.result
            if self.search and self.search.inputs == search_inputs(self.worksheet)
            else None
        )


def search_inputs(sheet: Worksheet) -> str:
    """A hash of everything that a search's result depends on."""
    data = sheet.data and sheet.data.identity
    folds = sheet.folds if sheet.search.cross_validate else None
    return f"{crc32(msgspec.json.encode((data, sheet.search, folds))):08x}"
