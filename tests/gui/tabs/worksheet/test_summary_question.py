"""The question about a row that may be a summary, from the caution to the refit."""


def test_a_stale_total_is_asked_about_and_left_out_with_one_click(user, tmp_path):
    rows = "Ann,1.2,7.4\nBo,2.5,10.2\nCy,3.3,11.9\nDi,5.2,13.8\nEd,7.1,17.2\nTotal,19.3,58.5\n"
    (path := tmp_path / "run.csv").write_text(f"g,x,y\n{rows}", "utf-8")
    user.paths.append(path)
    user.pick("Add", "Fit to a data file")
    user.settle()
    user.add("Tick terms")
    user.click("Term x")
    user.pick("Add variations", "Line, quadratic")
    user.click("Go to the four steps")
    assert "possible-total" in [finding.code for finding in user.window.document.findings]
    user.click("Leave out row 6")
    user.settle()
    assert user.window.document.sheet.data.corrections.left_out == (5,)
    assert "possible-total" not in [finding.code for finding in user.window.document.findings]
