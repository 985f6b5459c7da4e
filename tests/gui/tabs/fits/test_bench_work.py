"""Everyday laboratory jobs in the Fits tab, on small simulated tables."""

import pytest

DECAY = "Time (min),Signal\n0,958\n5,693\n10,498\n15,377\n20,290\n30,171\n40,117\n50,84\n60,76\n"


def type_equation(user, right_side):
    user.click("Add a candidate")
    user.click("Type an equation")
    user.window.activateWindow()
    user.fill("Equation", f"Signal ~ {right_side}")
    user.press("Return")
    user.settle()


def test_a_column_typed_without_its_unit_is_pointed_out(user, table):
    table(DECAY)
    type_equation(user, "A * exp(-k * Time) + b * `Time (min)`")
    assert "“Time” is fitted as a parameter, but it looks like the column “Time (min)”" in user.screen()


def test_a_long_equation_is_written_out_and_has_parameters(user, table):
    table(DECAY)
    type_equation(user, "final_plateau + starting_amplitude * exp(-rate * `Time (min)`)")
    whole = "Signal ~ final_plateau + starting_amplitude * exp(-rate * x)"
    assert user.read("The whole text") == whole
    assert user.find("How rate is set").currentText() == "Estimated"
    user.turn_to("Worksheet")
    assert "3 parameters, RSS" in user.screen()


def test_a_long_equation_from_the_catalogue_is_written_out_too(user, table):
    table(DECAY)
    user.click("Add a candidate")
    user.click("Two-phase decay")
    user.window.activateWindow()
    assert user.read("The whole text") == user.find("Equation").text().replace("`Time (min)`", "x")
    assert user.read("About the candidate")
    user.fill("Equation", "Signal ~ a * `Time (min)`")
    assert not user.read("The whole text")


def test_a_resize_never_hides_the_whole_text(user, table):
    """Hiding it can resize the field in turn, and the two then went on until the program crashed."""
    table(DECAY)
    type_equation(user, "final_plateau + starting_amplitude * exp(-rate * `Time (min)`)")
    field = user.find("Equation")
    field.setFixedWidth(2 * field.fontMetrics().horizontalAdvance(field.text()))
    assert user.read("The whole text")


def test_a_constant_explains_nothing(user, table):
    table(DECAY)
    user.add("Tick terms")
    user.settle()
    assert user.read("Closeness of the fit").split()[-1] == "0"


def names(user):
    user.settle()
    return [line[1] for line in user.table("Ranked candidates")]


def test_two_compounds_side_by_side_become_groups(user, table):
    table("dose,Old 1,Old 2,New 1,New 2\n1,2,2.2,3,3.1\n2,4.1,3.8,7,7.2\n3,6.3,5.9,9,9.4\n")
    user.click("Stack them")
    user.settle()
    assert [user.find(role).currentText() for role in ("Response, y", "Groups")] == ["response", "group"]
    user.turn_to("Data")
    rows = user.table("Data table")
    assert (len(rows), rows[3], rows[7]) == (12, ["1", "2.2", "Old", "Old 2"], ["2", "7", "New", "New 1"])


def test_a_last_column_of_yes_and_no_is_the_response(user, table):
    table("weight,glucose,ill\n60,5.1,No\n71,6.3,Yes\n80,6.5,No\n92,7.9,Yes\n")
    assert user.find("Response, y").currentText() == "ill"
    user.add("Tick terms")
    user.click("Term glucose")
    assert names(user) == ["Linear"]


def test_candidates_that_differ_only_in_weights_are_named_by_them(user, table):
    table("x,y\n1,1.02\n2,1.97\n5,5.2\n10,9.6\n50,52\n100,95\n")
    user.add("Tick terms")
    user.click("Term x")
    user.pick("Add variations", "Weights")
    assert sorted(names(user)) == ["Unweighted", "Weights 1/x", "Weights 1/x²"]


def test_an_exposure_goes_to_every_formula_and_to_the_next(user, table):
    table("x,months,events\n1,10,2\n2,30,9\n3,5,1\n4,20,11\n5,8,6\n6,12,10\n")
    user.add("Tick terms")
    user.choose("Family", "Poisson (counts)")
    user.choose("Exposure", "months")
    user.add("Tick terms")
    user.click("Term x")
    assert sorted(names(user)) == ["Constant", "Linear"]
    assert user.find("Exposure").currentText() == "months"
    bics = [float(fit.bic) for fit in user.window.document.view.evaluation.fits]
    assert bics == pytest.approx([31.714331, 25.058711])  # R 4.2.2's glm and BIC.
    user.choose("Exposure", "None")
    assert not any("offset" in each.formula for each in user.window.document.sheet.candidates)


def test_an_exposure_is_not_taken_for_the_predictor(user, table):
    table("x,z,months,events\n1,4,10,2\n2,1,30,9\n3,7,5,1\n4,2,20,11\n5,9,8,6\n6,3,12,10\n")
    user.turn_to("Fits")
    user.add("Tick terms")
    user.choose("Family", "Poisson (counts)")
    user.choose("Exposure", "months")
    user.settle()
    assert user.find("Predictor, x").currentText() == "x"
    user.click("Term x")
    for column in ("z", "months"):
        user.choose("Predictor, x", column)
        assert user.find("Formula").text() == "events ~ offset(log(months)) + z"


def test_a_report_from_any_tab_has_the_figure_as_it_was_left_and_explains_the_letters(user, table, tmp_path):
    table(DECAY)
    user.click("Add a candidate")
    user.click("Decay to a plateau")
    user.window.activateWindow()
    user.pick("Add variations", "Related curves")
    user.settle()
    user.pick("Options of the figure", "95% band")
    user.turn_to("Worksheet")
    user.paths.append(tmp_path / "report.html")
    user.window.commands.export_report.trigger()
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "Lines show the values" in text and "Shading shows" not in text
    assert "Plateau is the level that it approaches." in text


def test_saved_curves_open_at_their_figure(user, table, tmp_path):
    table(DECAY)
    type_equation(user, "A * exp(-k * `Time (min)`)")
    user.paths.append(path := tmp_path / "decay.bicsheet")
    user.window.commands.save.trigger()
    user.turn_to("Worksheet")
    user.window.files.open(path)
    assert names(user) == ["A * exp(-k * x)"]
