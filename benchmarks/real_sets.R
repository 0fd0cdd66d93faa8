# Writes regression data sets from R and its packages into a folder: the inputs, and then y.

folder <- commandArgs(TRUE)[1]
dir.create(folder, showWarnings = FALSE)
put <- function(name, formula, package = "datasets") {
  rows <- model.frame(formula, getExportedValue(package, name))
  inputs <- model.matrix(terms(rows), rows)[, -1]
  write.table(cbind(inputs, model.response(rows)), file.path(folder, name),
              row.names = FALSE, col.names = FALSE)
}

put("airquality", log(Ozone) ~ .)
put("attitude", rating ~ .)
put("iris", Sepal.Length ~ .)
put("LifeCycleSavings", sr ~ .)
put("longley", Employed ~ .)
put("mtcars", mpg ~ .)
put("stackloss", stack.loss ~ .)
put("swiss", Fertility ~ .)
put("trees", Volume ~ .)
put("USJudgeRatings", RTEN ~ .)
put("birthwt", bwt ~ age + lwt + factor(race) + smoke + ptl + ht + ui + ftv, "MASS")
put("Boston", medv ~ ., "MASS")
put("cement", y ~ ., "MASS")
put("cpus", log(perf) ~ syct + mmin + mmax + cach + chmin + chmax, "MASS")
put("crabs", CW ~ sp + sex + FL + RW + CL + BD, "MASS")
put("fgl", RI ~ ., "MASS")
put("UScrime", y ~ ., "MASS")
put("gasoline", octane ~ NIR, "pls")
put("yarn", density ~ NIR, "pls")
put("toxicity", toxicity ~ ., "robustbase")
