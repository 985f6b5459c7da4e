# Sets R's figures in the published layouts of Stata, Excel, SPSS and Minitab. None of these programs is run.
d <- read.csv("crops.csv")
keep <- function(name, ...) writeLines(c(...), paste0("../", name, ".txt"))
parts <- function(m, V = vcov(m)) {
  s <- summary(m); f <- s$fstatistic; b <- coef(m); se <- sqrt(diag(V)); df <- df.residual(m)
  slopes <- names(b) != "(Intercept)"
  list(n = nobs(m), df = df, k = sum(slopes), rss = deviance(m), mss = f[[1]] * f[[2]] * s$sigma^2, s = s$sigma,
       r2 = s$r.squared, adj = s$adj.r.squared, b = b, se = se, t = b / se, p = 2 * pt(-abs(b / se), df),
       half = qt(0.975, df) * se, slopes = slopes,
       F = drop(b[slopes] %*% solve(V[slopes, slopes], b[slopes])) / sum(slopes))
}
short <- function(format, x) sub("^(-?)0[.]", "\\1.", sprintf(format, x))
line <- lm(crop ~ water, d); plane <- lm(crop ~ water + sun, d); origin <- lm(crop ~ 0 + water + sun, d)
weighted <- lm(crop ~ water + sun, d, weights = w)

rule <- strrep("-", 78)
stata_table <- function(x, robust = NULL) {
  rows <- sprintf("%12s | %10s %10s %8.2f %7.3f %12s %11s", sub("[(]Intercept[)]", "_cons", names(x$b)),
                  short("%.7g", x$b), short("%.7g", x$se), x$t, x$p, short("%.7g", x$b - x$half),
                  short("%.7g", x$b + x$half))
  c(rule, robust, "        crop | Coefficient  Std. err.      t    P>|t|     [95% conf. interval]",
    paste0(strrep("-", 13), "+", strrep("-", 64)), rows[order(!x$slopes)], rule)
}
stata <- function(x) {
  bar <- "-------------+----------------------------------"
  row <- function(label, ss, df) sprintf("%12s | %11.9g %9s %11.9g", label, ss, format(df, big.mark = ","), ss / df)
  c("", sprintf("%-51s%-16s= %9s",
                c("      Source |       SS           df       MS", bar, row("Model", x$mss, x$k),
                  row("Residual", x$rss, x$df), bar, row("Total", x$mss + x$rss, x$k + x$df)),
                c("Number of obs", sprintf("F(%d, %d)", x$k, x$df), "Prob > F", "R-squared", "Adj R-squared", "Root MSE"),
                c(format(x$n, big.mark = ","), sprintf("%.2f", x$F), "0.0000", sprintf("%.4f", c(x$r2, x$adj)),
                  sprintf("%.5g", x$s))), "", stata_table(x))
}
stata_robust <- function(groups, df, note = NULL) {
  X <- model.matrix(plane); B <- solve(crossprod(X)); g <- length(unique(groups))
  x <- parts(plane, B %*% crossprod(rowsum(X * resid(plane), groups)) %*% B * 39 / 37 * g / (g - 1))
  c("", sprintf("%-48s%-18s= %10s", c("Linear regression", rep("", 4)),
                c("Number of obs", sprintf("F(2, %d)", df), "Prob > F", "R-squared", "Root MSE"),
                c(40, sprintf("%.2f", x$F), sprintf("%.4f", c(pf(x$F, 2, df, lower = FALSE), x$r2)), sprintf("%.5g", x$s))),
    "", note, stata_table(x, "             |               Robust"))
}
keep("stata_plane", ". regress crop water sun", stata(parts(plane)))
keep("stata_origin", ". regress crop water sun, noconstant", stata(parts(origin)))
keep("stata_weighted", ". regress crop water sun [aweight=w]", "(sum of wgt is 120)",
     stata(parts(lm(crop ~ water + sun, d, weights = w / mean(w)))))
keep("stata_repeated", ". regress crop water sun", stata(parts(lm(crop ~ water + sun, d[rep(1:40, 50), ]))))
keep("stata_robust", ". regress crop water sun, vce(robust)", stata_robust(1:40, 37))
keep("stata_clustered", ". regress crop water sun, vce(cluster w)",
     stata_robust(d$w, 4, "                                      (Std. err. adjusted for 5 clusters in w)"))

tabs <- function(...) paste(..., sep = "\t")
excel <- function(x) {
  g <- function(value) sprintf("%.10G", value)
  rows <- tabs(sub("[(]Intercept[)]", "Intercept", names(x$b)), g(x$b), g(x$se), g(x$t), g(x$p), g(x$b - x$half), g(x$b + x$half))
  c("SUMMARY OUTPUT\t\t", "\t\t", "Regression Statistics\t\t",
    tabs(c("Multiple R", "R Square", "Adjusted R Square", "Standard Error", "Observations"),
         g(c(sqrt(x$r2), x$r2, x$adj, x$s, x$n)), ""), "\t\t", "ANOVA\t\t", "\tdf\tSS\tMS\tF\tSignificance F",
    tabs("Regression", x$k, g(x$mss), g(x$mss / x$k), g(x$F), g(pf(x$F, x$k, x$df, lower = FALSE))),
    tabs("Residual", x$df, g(x$rss), g(x$s^2), "", ""), tabs("Total", x$k + x$df, g(x$mss + x$rss), "", "", ""),
    "\t\t", "\tCoefficients\tStandard Error\tt Stat\tP-value\tLower 95%\tUpper 95%",
    if (all(x$slopes)) "Intercept\t0\t#N/A\t#N/A\t#N/A\t#N/A\t#N/A", rows)
}
keep("excel_plane", excel(parts(plane)))
keep("excel_origin", chartr(".", ",", excel(parts(origin))))

spss <- function(fits, note = NULL) {
  xs <- lapply(fits, parts); f <- function(value) short("%.3f", value)
  each <- function(rows) unlist(Map(rows, xs, seq_along(xs)))
  named <- function(x) sub("Intercept", "Constant", names(x$b))
  notes <- function(skip) each(function(x, i) sprintf("%s. Predictors: %s", letters[i + skip], toString(named(x))))
  c("Model Summary", "Model\tR\tR Square\tAdjusted R Square\tStd. Error of the Estimate",
    each(function(x, i) tabs(i, paste0(f(sqrt(x$r2)), letters[i]), f(x$r2), f(x$adj), sprintf("%.5f", x$s))),
    notes(0), "", "ANOVAa", "Model\t\tSum of Squares\tdf\tMean Square\tF\tSig.",
    each(function(x, i) c(tabs(i, "Regression", f(x$mss), x$k, f(x$mss / x$k), f(x$F), paste0("<.001", letters[i + 1])),
                          tabs("", "Residual", f(x$rss), x$df, f(x$s^2), "", ""),
                          tabs("", "Total", paste0(f(x$mss + x$rss), if (all(x$slopes)) "d"), x$k + x$df, "", "", ""))),
    "a. Dependent Variable: crop", notes(1), note, "", "Coefficientsa",
    "Model\t\tUnstandardized Coefficients\t\tStandardized Coefficients\tt\tSig.", "\t\tB\tStd. Error\tBeta\t\t",
    each(function(x, i) tabs(c(i, rep("", length(x$b) - 1)), named(x), f(x$b), f(x$se),
                             ifelse(x$slopes, f(x$b * sapply(d[c("water", "sun")], sd)[names(x$b)] / sd(d$crop)), ""),
                             f(x$t), f(x$p))),
    "a. Dependent Variable: crop")
}
keep("spss_hierarchy", spss(list(line, plane)))
keep("spss_origin", spss(list(origin), "c. Linear Regression through the Origin"))
keep("spss_weighted", spss(list(weighted), "c. Weighted Least Squares Regression - Weighted by w"))

minitab <- function(m, method = NULL, old = FALSE) {
  x <- parts(m); terms <- sub("[(]Intercept[)]", "Constant", names(x$b))
  row <- function(label, df, ss, rest = "") sprintf("%-14s %3d %8.1f %8.2f%s", label, df, ss, ss / df, rest)
  equation <- paste("crop =", paste(sub(" Constant", "", paste(sprintf("%.3f", x$b), terms)), collapse = " + "))
  table <- sprintf("%-9s %7.3f %8.3f %8.2f %8.3f", terms, x$b, x$se, x$t, x$p)
  anova <- c("Analysis of Variance", "",
             if (old) "Source          DF       SS       MS        F        P"
             else "Source          DF   Adj SS   Adj MS  F-Value  P-Value",
             row("Regression", x$k, x$mss, sprintf(" %8.2f    0.000", x$F)),
             row(if (old) "Residual Error" else "Error", x$df, x$rss),
             sprintf("%-14s %3d %8.1f", "Total", x$k + x$df, x$mss + x$rss), "")
  title <- c("Regression Analysis: crop versus water, sun", "", method)
  if (old) return(c(title, "The regression equation is", equation, "", "Predictor    Coef  SE Coef        T        P", table, "",
                    sprintf("S = %.5f   R-Sq = %.1f%%   R-Sq(adj) = %.1f%%", x$s, 100 * x$r2, 100 * x$adj), "", anova))
  c(title, anova, "Model Summary", "", "      S    R-sq  R-sq(adj)",
    sprintf("%.5f  %.2f%%     %.2f%%", x$s, 100 * x$r2, 100 * x$adj), "", "Coefficients", "",
    "Term         Coef  SE Coef  T-Value  P-Value", table, "", "Regression Equation", "", equation)
}
keep("minitab_plane", minitab(plane))
keep("minitab_old", minitab(plane, old = TRUE))
keep("minitab_origin", minitab(origin))
keep("minitab_weighted", minitab(weighted, c("Method", "", "Weights  w", "")))
