"""From a data frame to all coefficients, row measures and DFBETAS, beside R and statsmodels. Needs Rscript."""

import subprocess
import tracemalloc

import statsmodels.formula.api as smf
from common import duration, scratch, seconds, show, table

import fitlens

R = """
arguments <- commandArgs(TRUE); n <- as.integer(arguments[2])
data <- setNames(as.data.frame(matrix(readBin(arguments[1], "double", 11 * n), n)), c(paste0("x", 0:9), "y"))
work <- function() {
  m <- lm(y ~ ., data); s <- summary(m); i <- lm.influence(m)
  list(s, rstudent(m, i), cooks.distance(m, i), dffits(m, i), dfbetas(m, i))
}
cat(median(replicate(5, system.time(work())[["elapsed"]])))
"""


def everything(fit):
    return fit.coefficients, fit.summary, fit.rows, fit.dfbetas


def against_r(rows):
    data = table(rows)
    with scratch() as folder:
        data.to_numpy().T.tofile(folder / "data")
        (folder / "work.R").write_text(R)
        theirs = float(subprocess.check_output(["Rscript", folder / "work.R", folder / "data", str(rows)]))
    fit = fitlens.fit(data, "y ~ .")
    times = [
        seconds(lambda: everything(work()), 9)
        for work in (lambda: fitlens.fit(data, "y ~ ."), lambda: fit.without([5]))
    ]
    tracemalloc.start()
    everything(fitlens.fit(data, "y ~ ."))
    peak = tracemalloc.get_traced_memory()[1] / (8 * 11 * rows)
    tracemalloc.stop()
    return (
        f"{rows:,} x 10",
        duration(theirs),
        *(f"{duration(t)} ({theirs / t:.1f}x)" for t in times),
        f"{peak:.1f}x",
    )


if __name__ == "__main__":
    show(
        "The library",
        map(against_r, (100_000, 1_000_000)),
        ["Rows", "R", "Fresh fit", "Exclusion", "Peak memory over the design matrix"],
    )
    small = table(50)
    formula = "y ~ " + " + ".join(small.columns[:-1])
    ours, theirs = (
        seconds(lambda: everything(fitlens.fit(small, formula)), 200),
        seconds(lambda: smf.ols(formula, small).fit(), 200),
    )
    print(
        f"\nAt 50 x 10: fitlens {duration(ours)} with every measure; statsmodels' formula interface "
        f"{duration(theirs)} to fit."
    )
