# Writes coding.json: how R names and estimates the columns of awkward formulas. Run: Rscript coding.R
library(jsonlite)
data <- read.csv("../../fitlens/data/examples/salaries.csv", stringsAsFactors = TRUE)
data$senior <- data$yrs.service > 20
right <- c(
  "0 + rank + sex", "rank:sex", "rank:yrs.service", "rank / yrs.service", "0 + yrs.service + rank:sex",
  "(rank + sex + yrs.service)^2", "rank * sex * discipline - rank:sex:discipline", "sex:rank + rank",
  "poly(yrs.service, 3) * sex", "scale(yrs.service) + sqrt(yrs.since.phd)", "senior * discipline - 1",
  "I(yrs.service/yrs.since.phd) + I(-yrs.service^2 + 1)", ". - sex", "1", "rank:sex + rank:discipline")
answers <- lapply(right, function(text) as.list(na.omit(coef(lm(paste("salary ~", text), data)))))
write_json(setNames(answers, right), "coding.json", auto_unbox = TRUE, digits = I(14))
