"""Checks for what Qt needs on Linux, where it would otherwise abort with a misleading hint. Imports no Qt."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from core.base.findings import InputError

# Each library's file name, with the Debian package that has it.
Libraries = dict[str, str]

_BASIC = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_WINDOWED = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
# Qt starts without these, but uses them for Wayland and for printers.
_OPTIONAL = {
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libcups.so.2": "libcups2",
}
ALL = _BASIC | _WINDOWED | _OPTIONAL
_WITHOUT_WINDOW = "The commands, such as compare, need no display: see --help."


def check_qt(needs_display: bool) -> None:
    """Raises InputError, which says what is missing and how to get it."""
    if sys.platform != "linux":
        return
    platform = _platform(needs_display)
    if missing := missing_libraries(needs_display):
        raise InputError(advice(missing))
    if error := _load_error(_plugin(platform)):
        raise InputError(f"Qt cannot start: {error}. Install the system package that provides that library.")
    if platform == "xcb":
        _check_x_display()
    if platform in ("xcb", "wayland") or not needs_display:
        os.environ["QT_QPA_PLATFORM"] = "wayland;xcb" if platform == "wayland" else platform


def missing_libraries(needs_display: bool) -> Libraries:
    """On Linux: the libraries that must be installed before Qt can start."""
    platform = _platform(needs_display)
    if not _load_error(_plugin(platform)):
        return {}
    return absent(_BASIC | _WINDOWED if platform == "xcb" else _BASIC)


def absent(libraries: Libraries) -> Libraries:
    """Those that this computer cannot load."""
    return {library: package for library, package in libraries.items() if _load_error(library)}


def apt_command(missing: Libraries) -> list[str]:
    return ["apt-get", "install", *missing.values(), "fonts-dejavu-core"]


def dnf_command(missing: Libraries) -> list[str]:
    return ["dnf", "install", *(f"/usr/lib64/{library}" for library in missing)]


def advice(missing: Libraries) -> str:
    """Says which libraries are missing, and how to install them."""
    return (
        f"Qt needs {', '.join(missing)}, which this computer lacks. On Debian or Ubuntu: "
        f"sudo {' '.join(apt_command(missing))} (on Fedora: sudo {' '.join(dnf_command(missing))})"
    )


def _platform(needs_display: bool) -> str:
    """The name of the plugin that Qt is to draw with."""
    if not needs_display:
        return "offscreen"
    asked = os.environ.get("QT_QPA_PLATFORM", "").partition(":")[0]
    if asked in ("offscreen", "minimal", "vnc", "xcb"):
        return asked
    return "wayland" if _has_wayland() else "xcb"


def _has_wayland() -> bool:
    socket = os.environ.get("WAYLAND_DISPLAY")
    if not socket or not Path(os.environ.get("XDG_RUNTIME_DIR", ""), socket).exists():
        return False
    return not _load_error(_plugin("wayland"))


def _plugin(platform: str) -> str:
    spec = find_spec("PySide6")
    if spec is None or spec.origin is None:
        raise InputError("PySide6 is not installed. Install it with: pip install PySide6-Essentials")
    return str(Path(spec.origin).parent / "Qt" / "plugins" / "platforms" / f"libq{platform}.so")


def _load_error(library: str) -> str:
    try:
        ctypes.CDLL(library)
    except OSError as error:
        return str(error)
    return ""


def _check_x_display() -> None:
    display = os.environ.get("DISPLAY")
    if not display:
        raise InputError(
            "There is no display to open the window on. Start it from a desktop, "
            "connect with ssh -X, or install "
            f"a virtual display (sudo apt-get install xvfb) and use xvfb-run. {_WITHOUT_WINDOW}"
        )
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open: an X server resets when its last client leaves, and would turn Qt away.
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        raise InputError(f"The display {display} does not answer. Check DISPLAY. {_WITHOUT_WINDOW}")
