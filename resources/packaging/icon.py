"""Turns the icon's drawing into the files that Windows and macOS want."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

_PIXELS = {".ico": 256, ".icns": 512}


def convert(drawing: Path, target: Path) -> Path:
    reader = QImageReader(str(drawing))
    reader.setScaledSize(QSize(_PIXELS[target.suffix], _PIXELS[target.suffix]))
    if not reader.read().save(str(target)):
        raise SystemExit(f"Cannot make {target.name} from {drawing.name}.")
    return target
