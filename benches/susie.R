# Fine-maps each row of RESPONSES.tsv over all rows of PREDICTORS.tsv with susieR, and prints the seconds taken.
# Both tables have an id column and then the same samples.

HIDDEN_FACTORS <- 30
EFFECTS <- 5

by_sample <- function(file) scale(t(as.matrix(data.table::fread(file), rownames = 1)))
files <- commandArgs(trailingOnly = TRUE)
y <- by_sample(files[1])
x <- by_sample(files[2])

timing <- system.time({
  u <- svd(x, nu = HIDDEN_FACTORS, nv = 0)$u
  x <- x - u %*% crossprod(u, x)
  y <- y - u %*% crossprod(u, y)
  for (k in seq_len(ncol(y))) suppressMessages(susieR::susie(x, y[, k], L = EFFECTS))
})
writeLines(format(timing[["elapsed"]]))
