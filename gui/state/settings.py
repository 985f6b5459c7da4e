"""The few preferences that outlive a run. Recent files are not among them, unless the user opts in."""

from contextlib import suppress
from pathlib import Path

import msgspec

from core.base.findings import InputError
from core.files.disk import replacing

_MOST_RECENT = 8
_ZOOM_RANGE = (0.8, 2.0)


class _Stored(msgspec.Struct):
    scheme: str = "System"
    zoom: float = 1.0
    remembers_files: bool = False
    recent: list[str] = []


class Settings:
    """A folder that cannot be read or written is no error: the settings then last for this run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / "settings.json"
        stored = _Stored()
        with suppress(OSError, ValueError, msgspec.MsgspecError):
            stored = msgspec.json.decode(self._path.read_bytes(), type=_Stored)
        self.scheme, self.remembers_files = stored.scheme, stored.remembers_files
        self.recent = [Path(name) for name in stored.recent]
        self.set_zoom(stored.zoom)

    def set_zoom(self, zoom: float) -> None:
        self.zoom = round(min(max(zoom, _ZOOM_RANGE[0]), _ZOOM_RANGE[1]), 1)

    def add_recent(self, path: Path) -> None:
        self.recent = [path, *(other for other in self.recent if other != path)][:_MOST_RECENT]
        if self.remembers_files:
            self.save()

    def save(self) -> None:
        recent = [str(path) for path in self.recent if self.remembers_files]
        with suppress(OSError, InputError, UnicodeError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._path) as file:
                file.write(msgspec.json.encode(_Stored(self.scheme, self.zoom, self.remembers_files, recent)))
