"""The published figures that the evaluation stands beside, and how their samples differ."""

AUC = {
    "random_forest": "0.609",
    "boosting": "0.607",
    "ou_penman": "0.618",
    "dupont": "0.580",
    "analysts": "0.651",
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
    f"{_CHEN} test on 10-Ks filed in 2015 to 2018, and ask whether EPS beats its trend. Their trees' "
    "figures are for GAAP EPS, as here, from a sample of 20,512 filings. Their others are for I/B/E/S EPS, "
    "from 8,149. Beating the trend is partly mechanical, so read that column beside the Trend row."
)
YEARS = (
    f"The line is the random forest of {_CHEN} on GAAP EPS, at {AUC['random_forest']}. It pools their "
    "four test years, on other companies, and is for beating the trend."
)
PORTFOLIOS = (
    f"{_CHEN} find 3.3% a year for their random forest, but by another measure: each stock is held for a "
    "year, against stocks of its size. They trade on beating the trend, and include delisted stocks."
)
LEVELS = (
    "In the working paper of Cao and You (2024), the best model gains about 10% on the random walk. That is "
    "for 1975 to 2019, without financial firms, utilities or special items, with errors over market value."
)
RETURNS = (
    "Gu, Kelly and Xiu (2020) test on all NYSE, AMEX and NASDAQ stocks from 1987 to 2016. A panel of "
    "survivors can score higher without any skill, so a higher R² here does not beat theirs."
)
