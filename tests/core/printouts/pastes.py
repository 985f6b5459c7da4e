"""Reading a paste in which every fit is expected to be usable."""

from core.base.findings import InputError
from core.printouts.reader import read_printout


def read_all(text):
    """The models. Raises InputError with the reasons if any fit is left out."""
    paste = read_printout(text)
    if paste.left_out:
        raise InputError(" ".join(paste.left_out))
    return paste.models
