"""The parts of a script that transform correlated rows and work out robust errors, in both languages."""

from fitlens.export.recipe import COVARIANCE, Recipe, comment, literal
from fitlens.inference.coefficients import usual_lags
from fitlens.model.correlation import AR1, Autoregression

R_SQUARED = "# R-squared compares the fit with the intercept alone, transformed in the same way."
KNOWN = [
    f"# Generalized least squares. {COVARIANCE} has a row and a column for each row of data.csv.",
    "# Dividing by its Cholesky factor leaves the errors independent.",
]


def _ar1_note(steps: Recipe, ar1: Autoregression) -> list[str]:
    structure = steps.fit.design.structure
    return comment(
        f"AR(1) errors, by {AR1[str(structure.ar1)]}. fitlens estimated rho, which does not change if you "
        f"change the rows or the model here. The column {steps.step} counts steps in "
        f"{structure.order or 'the order of the table'} for the rows in the fit; rows k steps apart have "
        f"correlation rho^k. The first row is {'rescaled' if ar1.keeps_first else 'dropped'}."
    )


def _newey_west_note(steps: Recipe) -> list[str]:
    return comment(
        "Newey-West standard errors, with Bartlett's weights and no prewhitening. The column "
        f"{steps.place} puts the rows in order, and a row that is not in the fit leaves a gap."
    )


def python_whiten(steps: Recipe) -> list[str]:
    """Defines whiten(), for a Series or a DataFrame."""
    whitening = steps.fit.design.whitening
    if whitening is None:
        return []
    if isinstance(whitening, Autoregression):
        return [
            *_ar1_note(steps, whitening),
            f"rho = {literal(whitening.rho)}",
            f'data = data.sort_values("{steps.step}")',
            f'carried = (rho ** data["{steps.step}"].diff()).fillna(0)',
            "\n\ndef whiten(values):",
            "    news = values - values.shift(fill_value=0).mul(carried, axis=0)",
            "    return news.mul(np.sqrt((1 - rho**2) / (1 - carried**2)), axis=0)"
            + ("" if whitening.keeps_first else ".iloc[1:]"),
            "",
        ]
    return [
        *KNOWN,
        f'covariance = pd.read_csv("{COVARIANCE}")',
        "kept = covariance.columns.astype(int).get_indexer(data.index)",
        "root = np.linalg.cholesky(covariance.iloc[kept, kept])",
        "\n\ndef whiten(values):",
        "    values = values.astype(float)",
        "    values.iloc[:] = np.linalg.solve(root, values)",
        "    return values",
        "",
    ]


def python_r_squared(steps: Recipe) -> list[str]:
    if not steps.fit.formula.intercept:
        return ["r_squared = result.rsquared"]
    return [R_SQUARED, "r_squared = 1 - result.ssr / sm.OLS(whiten(y), whiten(X.iloc[:, :1])).fit().ssr"]


def python_newey_west(steps: Recipe) -> list[str]:
    """Defines `robust`, the covariance of the result's parameters."""
    return [
        *_newey_west_note(steps),
        f'place = data["{steps.place}"].tail(int(result.nobs)).to_numpy(int)',
        "scores = np.zeros((place.max(), X.shape[1]))",
        "scores[place - 1] = (result.model.pinv_wexog * np.asarray(result.wresid)).T",
        f"robust = sm.stats.sandwich_covariance.S_hac_simple(scores, nlags={usual_lags(steps.fit)})",
    ]


def r_whiten(steps: Recipe) -> list[str]:
    """Defines whiten(), for a matrix."""
    whitening = steps.fit.design.whitening
    if whitening is None:
        return []
    if isinstance(whitening, Autoregression):
        return [
            *_ar1_note(steps, whitening),
            f"rho <- {literal(whitening.rho)}",
            f"data <- data[order(data${steps.step}), ]",
            f"carried <- c(0, rho^diff(data${steps.step}))",
            "whiten <- function(values) {",
            "    news <- values - carried * rbind(0, values[-nrow(values), , drop = FALSE])",
            "    news <- news * sqrt((1 - rho^2) / (1 - carried^2))",
            "    news" if whitening.keeps_first else "    news[-1, , drop = FALSE]",
            "}",
        ]
    return [
        *KNOWN,
        f'covariance <- as.matrix(read.csv("{COVARIANCE}", check.names = FALSE))',
        f"kept <- match(data${steps.row}, colnames(covariance))",
        "root <- t(chol(covariance[kept, kept]))",
        "whiten <- function(values) forwardsolve(root, values)",
    ]


def r_refit(steps: Recipe, options: list[str]) -> list[str]:
    """Replaces `model` with its fit to the transformed rows."""
    if steps.fit.design.whitening is None:
        return []
    intercept = steps.fit.formula.intercept
    return [
        "# That fit supplies the columns. Fit them again, transformed.",
        "labels <- names(model$coefficients)",
        "y <- drop(whiten(as.matrix(model.response(model.frame(model)))))",
        "X <- whiten(model.matrix(model))",
        f"model <- lm({', '.join(['y ~ 0 + X', *options])})",
        "names(model$coefficients) <- labels",
        *[R_SQUARED] * intercept,
        f"r_squared <- 1 - deviance(model) / {'deviance(lm(y ~ 0 + X[, 1]))' if intercept else 'sum(y^2)'}",
    ]


def r_results(steps: Recipe) -> list[str]:
    """Prints the fit, and leaves its table in `coefficients`."""
    whitened, tail = steps.fit.design.whitening is not None, f"{(1 + steps.level) / 2:.15g}"
    plain = steps.errors == "classical" and not whitened
    r_squared = "r_squared" if whitened else "summary(model)$r.squared"
    return [
        *["print(summary(model))"] * plain,
        "estimate <- coef(summary(model))[, 1]",
        *_r_errors(steps),
        f"margin <- qt({tail}, df.residual(model)) * std_error",
        "t <- estimate / std_error",
        "p <- 2 * pt(-abs(t), df.residual(model))",
        "coefficients <- cbind(estimate, std_error, t, p, lower = estimate - margin, upper = estimate + margin)",
        "rownames(coefficients) <- rownames(coef(summary(model)))",
        f'cat("{steps.heading}\\n")',
        "print(coefficients)",
        *[f'cat("n =", nobs(model), " s =", sigma(model), " R-squared =", {r_squared}, "\\n")'] * (not plain),
    ]


def _r_errors(steps: Recipe) -> list[str]:
    if steps.errors == "classical":
        return ["std_error <- coef(summary(model))[, 2]"]
    scores = [
        "estimable <- seq_len(model$rank)",
        "catcher <- t(backsolve(qr.R(model$qr), t(qr.Q(model$qr)[, estimable]), model$rank))",
        "scores <- catcher * weighted.residuals(model)",
    ]
    if steps.errors == "hc3":
        return [
            "# HC3 standard errors, as in sandwich::vcovHC().",
            *scores,
            "std_error <- sqrt(colSums((scores / (1 - hatvalues(model)))^2))",
        ]
    return [
        *_newey_west_note(steps),
        *scores,
        f"lags <- {usual_lags(steps.fit)}",
        f"place <- tail(data${steps.place}, nobs(model))",
        "series <- matrix(0, max(place) + lags, model$rank)",
        "series[place, ] <- scores",
        "variance <- colSums(scores^2)",
        "for (lag in seq_len(lags)) {",
        "    variance <- variance + 2 * (1 - lag / (lags + 1)) * colSums(scores * series[place + lag, ])",
        "}",
        "std_error <- sqrt(variance)",
    ]
