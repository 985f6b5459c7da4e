"""The standards are simulated, and the leads come from R's BIC."""

from core.worksheet.edits import with_common_scale
from core.worksheet.error_model import Weights
from tests.commands import DATA
from tests.data_sheets import fitted

STANDARDS = DATA / "standards.csv"


def test_step_1_offers_a_common_scale_and_the_way_back(user):
    user.open(fitted(STANDARDS, Line="area ~ conc", Log="log(area) ~ log(conc)"))
    assert user.read("Verdict") == "No ranking yet"
    user.click("Put them on the scale of area")
    assert user.read("Verdict") == "Log has the lower BIC, by 65.258"
    user.click("Go back to each model's own scale")
    assert user.read("Verdict") == "No ranking yet"
    user.press("Ctrl+Z")
    assert user.read("Verdict") == "Log has the lower BIC, by 65.258"


def test_step_1_asks_where_a_column_of_weights_came_from(user):
    sheet = fitted("x,y,w\n1,2.1,1\n2,3.9,2\n3,6.4,1\n4,7.7,3\n5,10.4,1\n6,11.8,2\n", A="y ~ x", B="y ~ x")
    user.open(sheet.with_field(2, "weights", Weights("w")))
    assert user.read("Verdict") == "No ranking yet"
    user.click("The weights from w were not worked out from these responses, as 1/s² of replicates is")
    assert "has the lower BIC" in user.read("Verdict")


def test_zeros_in_a_count_bring_the_offer_of_its_families(user):
    counts = "x,y\n0,0\n1,0\n2,1\n3,3\n4,2\n5,7\n6,9\n7,20\n"
    user.open(with_common_scale(fitted(counts, Line="y ~ x", Log="log(y + 1) ~ x"), True))
    user.click("Replace them with fits for counts")
    assert user.read("Verdict").startswith("Linear, Poisson has the lower BIC")
