"""Writes statsmodels' printouts. Run it in this folder, after make.R."""

import re
from pathlib import Path

import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

crops = pd.read_csv("crops.csv")
PLANE = "crop ~ water + sun"
plane = smf.ols(PLANE, crops).fit()
html_rows = re.findall(r"<caption>.*?</caption>|<tr>.*?</tr>", plane.summary().as_html(), re.DOTALL)
cells = (re.findall(r"<(?:t[hd]|caption)>(.*?)</", row) for row in html_rows)
printouts = {
    "plane": plane.summary(),
    "summary2": plane.summary2(),
    "notebook": "\n".join("\t".join(cell.strip() for cell in row) for row in cells),
    "origin": smf.ols("crop ~ 0 + water + sun", crops).fit().summary(),
    "aliased": smf.ols("crop ~ water + twice + sun", crops).fit().summary(),
    "clustered": smf.ols(PLANE, crops).fit(cov_type="cluster", cov_kwds={"groups": crops.w}).summary(),
    "glm": smf.glm(PLANE, crops).fit().summary(),
    "glm_summary2": smf.glm(PLANE, crops).fit().summary2(),
    "wls": smf.wls(PLANE, crops, weights=crops.w).fit().summary(),
    "logit": smf.logit("good ~ water", crops).fit(disp=0).summary(),
    "poisson": smf.glm("w ~ water", crops, family=sm.families.Poisson()).fit().summary(),
    "rlm": smf.rlm(PLANE, crops).fit().summary(),
    "quantile": smf.quantreg(PLANE, crops).fit().summary(),
    "gls": smf.gls(PLANE, crops, sigma=crops.w).fit().summary(),
    "mixed": smf.mixedlm(PLANE, crops, groups=crops.soil).fit().summary(),
}
for name, printout in printouts.items():
    Path(f"../statsmodels_{name}.txt").write_text(f"{printout}\n", encoding="utf-8")
