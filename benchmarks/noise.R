# Prints robust fits beside lmrob's, and a contrast beside lm's, and draws mcycle. Run it by scripts/compare.

library(robustbase)
source("benchmarks/tables.R")
arguments <- commandArgs(TRUE)
dyn.load(file.path(arguments[1], "libnoise_bridge.so"))

ours <- function(x, y) {
  .C("fit_robust", dim(x), as.double(x), as.double(y), estimates = matrix(0, 1 + ncol(x), 2), weights = double(nrow(x)), NAOK = TRUE)
}
with_scales <- function(table) sprintf("%.3g ± %.2g", table[, 1], table[, 2])

header("Slope", "`fit_robust`", "`lmrob`", "`lm`")
set.seed(1)
sets <- list(phones = list(calls ~ year, as.data.frame(MASS::phones)), hills = list(time ~ ., MASS::hills), stackloss = list(stack.loss ~ ., stackloss))
for (name in names(sets)) {
  plain <- do.call(lm, sets[[name]])
  x <- model.matrix(plain)[, -1, drop = FALSE]
  cells <- cbind(with_scales(ours(x, model.response(model.frame(plain)))$estimates), with_scales(coef(summary(do.call(lmrob, sets[[name]])))), with_scales(coef(summary(plain))))
  for (j in seq_len(ncol(x))) row_of(paste0(name, ": ", colnames(x)[j]), cells[1 + j, ])
}

weights <- c(0, 1, -1, 0)
own <- .C("flat_contrast", dim(x), as.double(x), as.double(stackloss$stack.loss), weights, out = double(2))$out
peer <- c(sum(weights * coef(plain)), sqrt(weights %*% vcov(plain) %*% weights))
cat(sprintf("\nOn stackloss, a difference of slopes and its scale differ from lm's by %.0e.\n", max(abs(own / peer - 1))))

invisible(.C("draw_mcycle", nrow(MASS::mcycle), MASS::mcycle$times, MASS::mcycle$accel, file.path(arguments[1], "mcycle.svg")))

header("`fit_robust`, ms", "linbayes", "`lmrob`", "ratio")
for (n in c(1000, 100000)) {
  x <- matrix(rnorm(10 * n), n)
  y <- rowSums(x) + rnorm(n) + 20 * (runif(n) < 0.1)
  times <- c(best_time(function() ours(x, y)), best_time(function() lmrob(y ~ x)))
  row_of(paste(formatC(n, format = "d", big.mark = ","), "x 10"), formatC(times, 3, format = "fg", big.mark = ","), sprintf("**%.1fx**", times[2] / times[1]))
}
