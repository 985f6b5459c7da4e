# Times one peer on one problem, for subset_search.py: Rscript subset_search.R PEER FILE
# FILE is a CSV with no header and the response last. Prints CPU seconds, wall seconds and then each RSS.

arguments <- commandArgs(trailingOnly = TRUE)
peer <- arguments[1]
if (!requireNamespace(if (peer == "leaps") "leaps" else "lmSubsets", quietly = TRUE)) quit()
data <- as.matrix(read.csv(arguments[2], header = FALSE))
x <- data[, -ncol(data)]
y <- data[, ncol(data)]
ones <- cbind("(Intercept)" = 1, x)

search <- switch(peer,
  leaps = function() leaps::regsubsets(x, y, nvmax = ncol(x), really.big = TRUE)$ress[-1, 1],
  lmSubsets = function() lmSubsets::lmSubsets_fit(ones, y, include = 1)$submodel$RSS[-1],
  lmSelect = function() unlist(lmSubsets::lmSelect_fit(ones, y, include = 1, penalty = "BIC")$subset[1, ])
)

# The same rule as in subset_search.py: the mean of as many runs as it takes to fill 0.3 CPU seconds.
cpu <- function() sum(proc.time()[c("user.self", "sys.self")])
invisible(gc())
start <- c(cpu(), proc.time()[["elapsed"]])
runs <- 0
while (runs == 0 || cpu() - start[1] < 0.3) {
  found <- search()
  runs <- runs + 1
}
took <- (c(cpu(), proc.time()[["elapsed"]]) - start) / runs
rss <- if (peer == "lmSelect") sum(lm.fit(ones[, found, drop = FALSE], y)$residuals^2) else found
cat(sprintf("%.17g", c(took, rss)), "\n")
