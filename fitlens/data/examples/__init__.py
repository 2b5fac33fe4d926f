"""Published data sets that come with fitlens, each with a model worth looking at.

Saved analyses refer to these files by name and row number, so a file must never change.
"""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Example:
    title: str
    formula: str
    credit: str
    label: str | None = None


EXAMPLES = {
    "duncan": Example(
        "Prestige of occupations",
        "prestige ~ income + education",
        "Duncan (1961), from R's carData",
        "occupation",
    ),
    "hills": Example("Scottish hill races", "time ~ dist + climb", "Atkinson (1986), from R's MASS", "race"),
    "animals": Example(
        "Brain and body weight",
        "log(brain) ~ log(body)",
        "Rousseeuw and Leroy (1987), from R's MASS",
        "species",
    ),
    "salaries": Example(
        "Professors' salaries",
        "salary ~ rank + discipline + yrs.service + sex",
        "Fox and Weisberg, from R's carData",
    ),
    "education": Example(
        "Spending on education",
        "Y ~ X1 + X2 + X3",
        "Chatterjee and Price (1977), from R's robustbase",
        "State",
    ),
    "airquality": Example(
        "Ozone in New York", "Ozone ~ Solar.R + Wind + Temp", "Chambers and others (1983), from R's datasets"
    ),
    "cars": Example("Stopping distances", "dist ~ speed", "Ezekiel (1930), from R's datasets"),
    "anscombe": Example("Anscombe's quartet", "y3 ~ x3", "Anscombe (1973), from R's datasets"),
    "stackloss": Example(
        "Stack loss", "stack.loss ~ Air.Flow + Water.Temp + Acid.Conc.", "Brownlee (1960), from R's datasets"
    ),
    "hbk": Example(
        "Masked outliers", "Y ~ X1 + X2 + X3", "Hawkins, Bradu and Kass (1984), from R's robustbase"
    ),
    "stars": Example(
        "A star cluster", "log.light ~ log.Te", "Rousseeuw and Leroy (1987), from R's robustbase"
    ),
    "longley": Example(
        "Collinear economic series", "Employed ~ .", "Longley (1967), from R's datasets", "Year"
    ),
    "hartnagel": Example(
        "Canadian crime rates",
        "fconvict ~ tfr + partic + degrees + mconvict",
        "Fox and Hartnagel (1979), from R's carData",
        "year",
    ),
    "menarche": Example(
        "Age at menarche", "I(Menarche/Total) ~ Age", "Milicer and Szczotka (1966), from R's MASS"
    ),
}
