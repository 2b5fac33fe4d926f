"""Values printed in Chatterjee and Hadi, and others. The tests of the checks hold the rest."""

import fitlens


def rounded(values, digits=3):
    return [round(float(value), digits) for value in values]


def test_salary_survey(textbook):
    fit = fitlens.fit(textbook("salary_survey.txt"), "S ~ X + factor(E) * M")
    assert fit.rows.studentized.abs().idxmax() == 33
    assert rounded([fit.sigma, fit.without([33]).sigma], 1) == [173.8, 67.1]


def test_preemployment(textbook):
    fit = fitlens.fit(textbook("preemployment.txt"), "JPERF ~ TEST")
    test = fitlens.compare(fit, "JPERF ~ TEST * RACE")
    assert (
        rounded([test.f, test.p])
        == rounded(fitlens.compare_groups(fit, "RACE").iloc[0][["f", "p"]])
        == [3.516, 0.054]
    )


def test_bacteria(textbook):
    assert rounded(fitlens.fit(textbook("bacteria.txt"), "log(N_t) ~ t").coefficients.estimate) == [
        5.973,
        -0.218,
    ]


def test_supervised_workers(textbook):
    assert rounded(
        fitlens.fit(textbook("supervised_workers.txt"), "Y ~ X", "1/X^2").coefficients.estimate
    ) == [3.803, 0.121]


def test_one_cochrane_orcutt_step(textbook):
    fit = fitlens.fit(textbook("expenditure_money_stock.txt"), "Expenditure ~ Stock", ar1="one-step")
    assert rounded([fit.design.whitening.rho, fit.coefficients.estimate["Stock"]]) == [0.751, 2.643]


def test_brain_size(textbook):
    complete = textbook("brain_size.csv").dropna()
    assert rounded([len(complete), fitlens.fit(complete, "FSIQ ~ VIQ + MRI_Count").summary.r2]) == [38, 0.896]
    test = fitlens.hypothesis(fitlens.fit(complete, "FSIQ ~ VIQ + MRI_Count + PIQ"), "MRI_Count = VIQ = 0")
    assert round(test.f, 1) == 455.1
