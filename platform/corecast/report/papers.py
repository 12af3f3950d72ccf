"""The published figures that the evaluation stands beside, and how their samples differ."""

AUC = {
    "random_forest": "0.609",
    "boosting": "0.607",
    "ou_penman": "0.618",
    "dupont": "0.580",
    "analysts": "0.651",
}
HEDGE = {
    "random_forest": "+3.3%",
    "boosting": "+3.1%",
    "ou_penman": "+2.5%",
    "dupont": "+1.9%",
    "analysts": "+3.4%",
}
R2 = {
    "ols": "-3.46%",
    "ols3": "0.16%",
    "pls": "0.27%",
    "pcr": "0.26%",
    "elastic_net": "0.11%",
    "splines": "0.19%",
    "random_forest": "0.33%",
    "boosting": "0.34%",
    "nn1": "0.33%",
    "nn2": "0.39%",
    "nn3": "0.40%",
    "nn4": "0.39%",
    "nn5": "0.36%",
}

_CHEN = "Chen, Cho, Dou and Lev (2022)"
ROC = (
    f"{_CHEN} test on 10-Ks filed in 2015 to 2018, and ask whether EPS beats its drift. Their trees' "
    "figures are for GAAP EPS, as here, from a sample of 20,512 filings. Their others are for I/B/E/S EPS, "
    "from 8,149. Beating the drift is partly mechanical, so read that column beside the `drift` model."
)
CALIBRATION = f"{_CHEN} score by AUC and accuracy, so no figure of theirs stands here."
YEARS = (
    f"The line is the random forest of {_CHEN} on GAAP EPS, at {AUC['random_forest']}. It pools their "
    "four test years, and is net of drift, on other companies."
)
PORTFOLIOS = (
    f"{_CHEN} give these size-adjusted returns a year. They trade on beating the drift in 10-Ks filed in "
    "2015 to 2018, with delisted stocks: GAAP EPS for the trees, and I/B/E/S EPS for the others."
)
COVERAGE = "No published figure stands here. The mark to meet is the level claimed."
LEVELS = (
    "In the working paper of Cao and You (2024), the best model gains about 10% on the random walk. That is "
    "for 1975 to 2019, without financial firms, utilities or special items, with errors over market value."
)
RETURNS = (
    "Gu, Kelly and Xiu (2020) test on all NYSE, AMEX and NASDAQ stocks from 1987 to 2016. A panel of "
    "survivors can score higher without any skill, so a higher R² here does not beat theirs."
)
