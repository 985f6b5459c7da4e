# Writes the data, R's printouts and the true figures. Run it in this folder.
library(MASS); library(nlme)
set.seed(11)
n <- 40
d <- data.frame(water = round(runif(n, 1, 9), 2), sun = round(rnorm(n, 6, 2), 2),
                soil = rep(c("clay", "loam", "sand", "silt"), 10), w = rep(1:5, 8))
d$crop <- round(12 + 3 * d$water + 1.5 * d$sun + rnorm(n, sd = 4), 2)
d$gappy <- replace(d$sun, c(3, 17, 29), NA)
d$twice <- 2 * d$water
d$big <- d$crop * 21000
d$good <- as.integer(d$crop > 36)
write.csv(d, "crops.csv", row.names = FALSE, quote = FALSE)

fits <- list(
  line = lm(crop ~ water, d), plane = lm(crop ~ water + sun, d), mean = lm(crop ~ 1, d),
  soil = lm(crop ~ water * soil, d), origin = lm(crop ~ 0 + water + sun, d),
  gappy = lm(crop ~ water + gappy, d), big = lm(big ~ water + sun, d),
  weighted = lm(crop ~ water + sun, d, weights = w), power = nls(crop ~ a * water^b, d, list(a = 20, b = 0.4)))
truth <- data.frame(fit = names(fits), n = sapply(fits, nobs), p = sapply(fits, function(m) length(coef(m))),
                    rss = sapply(fits, deviance), loglik = sapply(fits, logLik))
write.csv(truth, "../truth.csv", row.names = FALSE, quote = FALSE)

attach(fits, warn.conflicts = FALSE)
keep <- function(name, ...) writeLines(capture.output(...), paste0("../r_", name, ".txt"))
console <- function(name, ...) keep(name, source(textConnection(c(...)), echo = TRUE, max.deparse.length = 200))
for (name in names(fits)) keep(name, summary(fits[[name]]))
keep("aliased", summary(lm(crop ~ water + twice + sun, d)))
keep("correlation", summary(plane, correlation = TRUE))
keep("glm", summary(glm(crop ~ water + sun, data = d)))
keep("glm_origin", summary(glm(crop ~ 0 + water + sun, data = d)))
keep("glm_weighted", summary(glm(crop ~ water + sun, data = d, weights = w)))
keep("glm_dispersion", summary(glm(crop ~ water + sun, data = d), dispersion = 1))
keep("glm_print", glm(crop ~ water + sun, data = d))
keep("nls_print", power)
keep("nls_weighted", summary(nls(crop ~ a + b * water + c * sun, d, list(a = 1, b = 1, c = 1), weights = w)))
keep("nls_print_weighted", nls(crop ~ a + b * water + c * sun, d, list(a = 1, b = 1, c = 1), weights = w))
keep("anova", anova(soil))
keep("anova_big", anova(big))
keep("anova_padded", anova(lm(I(crop / 1e6 + water / 1e3) ~ water + sun, d)))
keep("anova_several", anova(line, plane))
keep("anova_nls", anova(power, nls(crop ~ a + b * water + c * sun, d, list(a = 1, b = 1, c = 1))))
keep("aov", summary(aov(crop ~ water * soil, d)))
keep("loglik", logLik(plane))
console("console", "m1 <- lm(crop ~ water, d)", "m2 <- lm(crop ~ water + sun, d)", "summary(m1)", "anova(m1)",
        "summary(m2)", "logLik(m2)", "anova(m1, m2)")
console("console_origin", "m <- lm(crop ~ 0 + water + sun, d)", "anova(m)")
keep("logistic", summary(glm(good ~ water, binomial, d)))
keep("quasi", summary(glm(w ~ water, quasipoisson, d)))
keep("negbin", summary(suppressWarnings(glm.nb(w ~ water, d))))
keep("deviance", anova(glm(good ~ water, binomial, d)))
keep("rlm", summary(rlm(crop ~ water, d)))
keep("gls", summary(gls(crop ~ water, d)))
keep("lme", summary(lme(crop ~ water, d, ~ 1 | soil, method = "ML")))
keep("loglik_reml", logLik(plane, REML = TRUE))
keep("gam", summary(mgcv::gam(crop ~ s(water), data = d)))
keep("loess", loess(crop ~ water, d))
keep("strata", summary(aov(crop ~ water + Error(soil), d)))
options(width = 36)
keep("wrapped", summary(soil))
options(width = 80, OutDec = ",")
keep("comma", summary(plane))
