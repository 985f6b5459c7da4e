"""The family that the Subset search tab shows while its formula is being typed."""

import pytest

from core.search.run import search_family
from core.worksheet.family import Family
from tests.data_sheets import fitted

TABLE = "y,alive,site\n2.5,0,A\n3.1,1,B\n4.8,1,C\n5.2,0,A\n6.9,1,B\n7.3,1,C\n"


@pytest.mark.parametrize(
    ("formula", "family"),
    [("sqrt(site) ~ log(", None), ("y ~ log(", Family.GAUSSIAN), ("alive ~ .", Family.BINOMIAL)],
)
def test_only_a_response_that_can_be_used_has_a_family(formula, family):
    assert search_family(formula, None, fitted(TABLE).data.table) is family
