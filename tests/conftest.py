import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from core.base.findings import InputError
from gui.requirements import check_qt

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if windows := os.environ.get("WINDIR"):  # Offscreen Qt does not look there by itself.
    os.environ.setdefault("QT_QPA_FONTDIR", f"{windows}/Fonts")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    try:
        check_qt(needs_display=True)
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


def pytest_sessionfinish():
    gc.freeze()  # On a busy computer, pytest's last collections take so long that xdist interrupts them.


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="200 kills of a save, and 2,000 random actions")
    parser.addoption("--actions-seed", type=int, default=2027, help="the seed of the random actions")
