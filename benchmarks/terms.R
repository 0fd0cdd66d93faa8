# Prints additive and multilevel fits beside mgcv's and lme4's. Run it by scripts/compare.

suppressPackageStartupMessages({
  library(mgcv)
  library(lme4)
})
source("benchmarks/tables.R")
arguments <- commandArgs(TRUE)
dyn.load(file.path(arguments[1], "libterms_bridge.so"))

# Predictions are a matrix of locations, scales and degrees of freedom.
ours <- function(x, y, new_x, kinds, harmonics = 0) {
  sizes <- as.integer(c(nrow(x), nrow(new_x), ncol(x), harmonics))
  .C("predict_by_terms", sizes, as.integer(kinds), as.double(rbind(x, new_x)), as.double(y),
     out = matrix(0, nrow(new_x), 3))$out
}
theirs <- function(model, rows) {
  fitted <- predict(model, rows, se.fit = TRUE)
  cbind(fitted$fit, sqrt(fitted$se.fit^2 + model$sig2), model$df.residual)
}
score <- function(p, y) {
  z <- (y - p[, 1]) / p[, 2]
  c(error = sqrt(mean((y - p[, 1])^2)), log = mean(dt(z, p[, 3], log = TRUE) - log(p[, 2])),
    covered = mean(abs(z) <= qt(0.975, p[, 3])))
}

# An input with twelve or more values is smooth. mgcv has its default of 10 functions, or 20 for one input,
# or as many as its rows allow. linbayes always has 20.
cross_validate <- function(formula, data) {
  frame <- model.frame(formula, data)
  y <- model.response(frame)
  x <- model.matrix(terms(frame), frame)[, -1, drop = FALSE]
  colnames(x) <- paste0("x", seq_len(ncol(x)))
  is_smooth <- apply(x, 2, function(column) length(unique(column)) >= 12)
  k <- min(if (ncol(x) == 1) 20 else 10, floor(0.7 * length(y) / ncol(x)))
  sum_of_terms <- reformulate(ifelse(is_smooth, sprintf("s(%s, k = %d)", colnames(x), k), colnames(x)), "y")
  rows <- data.frame(x, y)
  set.seed(1)
  both <- NULL
  for (again in seq_len(if (length(y) > 300) 1 else 4)) {
    folds <- sample(rep_len(1:10, length(y)))
    for (fold in 1:10) {
      new <- folds == fold
      both <- rbind(both, cbind(
        y[new], ours(x[!new, , drop = FALSE], y[!new], x[new, , drop = FALSE], 20 * is_smooth),
        theirs(gam(sum_of_terms, data = rows[!new, ], method = "REML"), rows[new, ])))
    }
  }
  list(shape = paste(length(y), "x", ncol(x)), scores = rbind(score(both[, 2:4], both[, 1]), score(both[, 5:7], both[, 1])))
}

additive <- function() {
  sets <- list(
    airquality = list(log(Ozone) ~ Solar.R + Wind + Temp, airquality),
    Boston = list(medv ~ ., MASS::Boston),
    cpus = list(log(perf) ~ syct + mmin + mmax + cach + chmin + chmax, MASS::cpus),
    faithful = list(eruptions ~ waiting, faithful),
    GAGurine = list(GAG ~ Age, MASS::GAGurine),
    LifeCycleSavings = list(sr ~ ., LifeCycleSavings),
    mcycle = list(accel ~ times, MASS::mcycle),
    quakes = list(stations ~ ., quakes),
    rock = list(log(perm) ~ ., rock),
    swiss = list(Fertility ~ ., swiss),
    trees = list(Volume ~ ., trees),
    wtloss = list(Weight ~ Days, MASS::wtloss))
  header("Data set", "n x d", "error over `gam`'s", "log score less `gam`'s", "covered, ours / `gam`'s")
  every_set <- NULL
  for (name in names(sets)) {
    result <- do.call(cross_validate, sets[[name]])
    s <- result$scores
    own <- c(s[1, 1] / s[2, 1], s[1, 2] - s[2, 2], s[, 3])
    every_set <- rbind(every_set, own)
    row_of(name, result$shape, sprintf(c("%.3f", "%+.3f"), own[1:2]), pair("%.2f", own[3], own[4]))
  }
  own <- colMeans(every_set)
  row_of("**Mean**", "", sprintf(c("%.3f", "%+.3f"), own[1:2]), pair("%.2f", own[3], own[4]))
}

forecasts <- function() {
  rows <- data.frame(year = as.numeric(time(co2)), y = as.numeric(co2))
  rows$phase <- rows$year %% 1
  x <- as.matrix(rows["year"])
  forecast <- function(start) {
    old <- rows$year < start - 0.01
    new <- !old & rows$year < start + 4.99
    list(old = old, new = new, own = score(ours(x[old, , drop = FALSE], rows$y[old], x[new, , drop = FALSE], 20, 3), rows$y[new]))
  }
  header("Forecast from", "error in ppm, ours / `gam`'s", "covered, ours / `gam`'s")
  for (start in c(1978, 1983, 1988, 1993)) with(forecast(start), {
    model <- gam(y ~ s(year, k = 20) + s(phase, bs = "cc"), data = rows[old, ], knots = list(phase = 0:1), method = "REML")
    peer <- score(theirs(model, rows[new, ]), rows$y[new])
    row_of(start, pair("%.2f", own[1], peer[1]), pair("%.2f", own[3], peer[3]))
  })
  every <- sapply(1973:1993, function(start) forecast(start)$own)
  cat(sprintf("\nOver all %d starting years the mean error is %.1f ppm, and the mean coverage %.2f; %d err by over 3 ppm, and %d cover under 0.85.\n",
              ncol(every), mean(every[1, ]), mean(every[3, ]), sum(every[1, ] > 3), sum(every[3, ] < 0.85)))
}

multilevel <- function(name, formula, data, group) {
  x <- model.matrix(formula, data)[, -1]
  y <- model.response(model.frame(formula, data))
  group <- factor(data[[group]], ordered = FALSE)
  own <- .C("fit_groups", as.integer(c(nrow(x), 0, ncol(x) + 1)), as.integer(c(rep(0, ncol(x)), -nlevels(group))),
            as.double(cbind(x, as.integer(group) - 1)), as.double(y), out = double(2 * ncol(x) + 2))$out
  model <- lmer(y ~ x + (1 | group))
  peer <- c(coef(summary(model))[-1, 1:2], as.data.frame(VarCorr(model))$sdcor)
  header(name, "linbayes", "`lmer`")
  for (j in seq_len(ncol(x))) {
    both <- c(j, ncol(x) + j)
    row_of(colnames(x)[j], sprintf("%.3f ± %.3f", c(own[both[1]], peer[both[1]]), c(own[both[2]], peer[both[2]])))
  }
  row_of("groups' standard deviation", sprintf("%.3f", c(rev(own)[2], rev(peer)[2])))
  row_of("noise", sprintf("%.3f", c(rev(own)[1], rev(peer)[1])))
}

speed <- function() {
  header("Whole fits, ms", "linbayes", "peer", "ratio")
  compare <- function(name, x, y, kinds, peer) {
    sizes <- as.integer(c(nrow(x), 0, ncol(x), 0))
    times <- c(best_time(function() .C("predict_by_terms", sizes, as.integer(kinds), x, y, 0, NAOK = TRUE)), best_time(peer))
    row_of(name, formatC(times, 3, format = "fg", big.mark = ","), sprintf("**%.1fx**", times[2] / times[1]))
  }
  count <- function(n) formatC(n, format = "d", big.mark = ",")
  set.seed(1)
  for (n in c(1000, 100000)) {
    x <- matrix(runif(5 * n), n)
    y <- rowSums(sin(x %*% diag(2 * 1:5))) + rnorm(n)
    rows <- data.frame(x, y)
    sum_of_terms <- reformulate(sprintf("s(X%d, bs = 'cr', k = 20)", 1:5), "y")
    compare(sprintf("five splines of 20 functions, %s rows; `bam`", count(n)), x, y, rep(20, 5),
            function() bam(sum_of_terms, data = rows, discrete = TRUE))
  }
  for (shape in list(c(2000, 50), c(200000, 200), c(200000, 2000))) {
    x <- matrix(rnorm(5 * shape[1]), shape[1])
    codes <- sample(shape[2], shape[1], TRUE)
    group <- factor(codes)
    y <- rowSums(x) + rnorm(shape[2])[codes] + rnorm(shape[1])
    compare(sprintf("five lines and %s groups, %s rows; `lmer`", count(shape[2]), count(shape[1])),
            cbind(x, codes - 1), y, c(rep(0, 5), -shape[2]), function() lmer(y ~ x + (1 | group)))
  }
}

if ("speed" %in% arguments) {
  speed()
} else {
  additive()
  forecasts()
  multilevel("Orthodont", distance ~ age + Sex, as.data.frame(nlme::Orthodont), "Subject")
  multilevel("MathAchieve", MathAch ~ SES + Minority + Sex + MEANSES, as.data.frame(nlme::MathAchieve), "School")
}
