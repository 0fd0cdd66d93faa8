# Markdown tables and timing, for the comparisons with R.

row_of <- function(...) cat("|", paste(c(...), collapse = " | "), "|\n")
header <- function(...) {
  cat("\n")
  row_of(...)
  cat("|---|", strrep("--:|", length(c(...)) - 1), "\n", sep = "")
}
pair <- function(format, ours, theirs) sprintf(paste(format, "/", format), ours, theirs)

# The best of five, in milliseconds. Short calls are repeated.
best_time <- function(call) {
  count <- ceiling(0.1 / max(system.time(call())[["elapsed"]], 1e-3))
  1e3 * min(replicate(5, system.time(for (i in seq_len(count)) call())[["elapsed"]])) / count
}
