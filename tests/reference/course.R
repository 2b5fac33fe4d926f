# Writes course.json: R's answers for inference, remedies, selection and prediction. Run: Rscript course.R
suppressMessages({library(car); library(sandwich); library(MASS); library(nlme); library(jsonlite)})
load <- function(name) read.csv(file.path("../../fitlens/data/examples", paste0(name, ".csv")), stringsAsFactors = TRUE)
duncan <- load("duncan"); crime <- load("hartnagel"); spend <- load("education"); girls <- load("menarche")
stack <- load("stackloss"); pay <- load("salaries"); cars <- load("cars"); hills <- load("hills")
table <- function(model) unname(coef(summary(model))[, 1:2])
f_and_p <- function(test) c(test$F[2], test$`Pr(>F)`[2])
out <- list()

m <- lm(prestige ~ income * type + education, duncan[-6, ])
out$level_90 <- unname(confint(m, level = 0.9))
out$beta <- unname(coef(lm(scale(prestige) ~ scale(income) + scale(education), duncan))[-1])
out$partial_r <- with(duncan, cor(resid(lm(prestige ~ education)), resid(lm(income ~ education))))
out$hypotheses <- list(
  f_and_p(linearHypothesis(m, "income = education")),
  f_and_p(linearHypothesis(m, c("income = 0.5", "2 * typeprof - income:typewc = 3", "(Intercept) = 0"))),
  f_and_p(linearHypothesis(m, c("typeprof = 0", "typewc = 0"), vcov. = vcovHC(m))))
line <- lm(prestige ~ income, duncan); separate <- lm(prestige ~ income * type, duncan)
parallel <- lm(prestige ~ income + type, duncan)
out$groups <- list(f_and_p(anova(line, separate)), f_and_p(anova(parallel, separate)),
  f_and_p(anova(lm(prestige ~ income + income:type, duncan), separate)), f_and_p(anova(line, parallel)))

series <- fconvict ~ tfr + partic + degrees + mconvict
out$newey_west <- unname(sqrt(diag(NeweyWest(lm(series, crime), lag = 3, prewhite = FALSE))))
# Iterated Prais-Winsten, by gls at each rho; the rows left out leave gaps in time.
gapped <- crime[-c(10, 20, 21), ]; rho <- 0
for (i in 1:200) {
  g <- gls(series, gapped, corAR1(rho, ~ year, fixed = TRUE)); e <- resid(g); near <- diff(gapped$year) == 1
  rho <- sum((e[-1] * head(e, -1))[near]) / sum(head(e, -1)[near]^2)
}
out$prais_winsten <- list(rho = rho, table = table(g), residual = as.numeric(e),
  normalized = as.numeric(resid(g, "normalized")),
  aic = AIC(gls(series, gapped, corAR1(rho, ~ year, fixed = TRUE), method = "ML")) + 2)
# Iterated Cochrane-Orcutt minimizes the conditional sum of squares.
x <- model.matrix(series, crime); y <- crime$fconvict; n <- nrow(x)
quasi <- function(r) lm(I(y[-1] - r * y[-n]) ~ 0 + I(x[-1, ] - r * x[-n, ]))
rho <- optimize(function(r) deviance(quasi(r)), c(0, 0.99), tol = 1e-12)$minimum
out$cochrane_orcutt <- list(rho = rho, table = table(quasi(rho)))
v <- 0.3 + diag(1 + seq_len(45) / 20) + 0.5^abs(outer(1:45, 1:45, "-"))
out$gls <- table(structure(lm(I(solve(t(chol(v[-6, -6])), prestige)) ~
  0 + I(solve(t(chol(v[-6, -6])), cbind(1, income))), duncan[-6, ])))
stopifnot(all.equal(out$gls[, 1], unname(coef(lm.gls(prestige ~ income, duncan[-6, ], v[-6, -6], inverse = TRUE)))))

kept <- spend[-49, ]; first <- lm(Y ~ X1 + X2 + X3, kept)
weights <- list(`1/X2` = 1 / kept$X2, `1/fitted^2` = 1 / fitted(first)^2,
  `1/spread^2` = 1 / fitted(lm(abs(resid(first)) ~ fitted(first)))^2,
  `1/variance(Region)` = 1 / ave(resid(first), kept$Region, FUN = function(e) sum(e^2) / (length(e) - 1)))
out$weights <- lapply(weights, function(w) {
  model <- lm(Y ~ X1 + X2 + X3, kept, weights = w)
  list(table = table(model), prediction = unname(predict(model, kept[1:3, ], interval = "prediction", weights = w[1:3])))
})
logits <- with(girls, lm(log((Menarche + 0.5) / (Total - Menarche + 0.5)) ~ Age,
  weights = 1 / (1 / (Menarche + 0.5) + 1 / (Total - Menarche + 0.5))))
age <- deltaMethod(logits, "(log(9) - a) / b", parameterNames = c("a", "b"))
out$logits <- list(table = table(logits), dose = age$Estimate + c(0, -1, 1) * qt(0.975, 23) * age$SE)

rlm_answer <- function(...) { r <- rlm(stack.loss ~ ., stack, maxit = 500, acc = 1e-12, ...); list(table = table(r), weights = r$w) }
out$robust <- list(huber = rlm_answer(), bisquare = rlm_answer(psi = psi.bisquare))
set.seed(1); mm <- robustbase::lmrob(time ~ dist + climb, hills)
out$mm <- list(estimate = unname(coef(mm)), scale = mm$scale, weights = unname(mm$rweights))
profile <- boxcox(dist ~ speed, data = cars, lambda = seq(0, 1, 1e-4), plotit = FALSE)
out$box_cox <- range(profile$x[profile$y > max(profile$y) - qchisq(0.95, 1) / 2])
out$original_scale <- unname(exp(predict(lm(log(dist) ~ poly(speed, 2), cars), data.frame(speed = c(10, 21)), interval = "prediction")))

upper <- salary ~ rank * discipline + yrs.service * sex + yrs.since.phd
path <- function(start, ...) { s <- step(lm(start, pay), upper, trace = 0, ...); list(steps = I(trimws(as.character(s$anova$Step[-1]))), aic = AIC(s)) }
out$selection <- list(`forward aic` = path(salary ~ 1, direction = "forward"),
  `backward bic` = path(upper, direction = "backward", k = log(397)),
  `stepwise aic` = path(salary ~ sex + yrs.service, direction = "both"))
write_json(out, "course.json", auto_unbox = TRUE, digits = I(14))
