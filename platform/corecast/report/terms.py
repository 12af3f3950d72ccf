"""What the evaluation calls each model and measure, and what that means."""

MODELS = {  # the name in the tables: the name on a page, and its definition
    "corecast": ("corecast", "The forecast on the companies' pages."),
    "corecast_text": ("corecast with text", "The same, with the tone and length of the 10-K's prose."),
    "seasonal_random_walk": ("Same as a year before", "Each quarter repeats the one a year earlier."),
    "foster": ("Foster", "The quarter a year earlier, plus a part of the latest change on a year before."),
    "brown_rozeff": ("Brown and Rozeff", "Foster's rule, corrected for its error of a year before."),
    "random_forest": ("Random forest", "Many decision trees, averaged, as in the paper."),
    "boosting": ("Boosted trees", "Decision trees that each correct the last, as in the paper."),
    "ou_penman": ("Ou and Penman", "A logit on a selection of 65 accounting ratios."),
    "dupont": ("DuPont ratios", "A logit on margins, turnover and leverage."),
    "analysts": ("Analysts", "The share of analysts who call for a rise."),
    "best_feature": ("Best single ratio", "The one ratio that did best in earlier years."),
    "last_change": ("Last change", "Last year's change in EPS, alone."),
    "drift": ("Trend", "The mean change in EPS over four years, alone."),
    "base_rate": ("Base rate", "The share of rises so far, the same for every company."),
    "random_walk": ("Same as this year", "Net income repeats: a random walk."),
    "core_earnings": ("Core earnings", "Next year's net income is this year's core earnings."),
    "hvz": ("Hou, van Dijk and Zhang", "A regression on earnings, assets, dividends and accruals."),
    "earnings_persistence": ("Earnings persistence", "Li and Mohanram's regression on EPS and losses."),
    "residual_income": ("Residual income", "Li and Mohanram's, with book value and accruals."),
    "pooled": ("The pool", "All the yearly models, each weighted by its record."),
    "corecast_updated": ("The pool, a month on", "The pool, with analysts' forecasts from after the 10-K."),
    "mean": ("Plain mean", "The mean of the yearly models."),
    "median": ("Plain median", "The median of the yearly models."),
    "inverse_variance": ("Weighted mean", "The yearly models, weighted by past accuracy alone."),
    "best_forecaster": ("Best so far", "The yearly model with the smallest past errors."),
    "blend": ("corecast's blend", "The other return models, weighted by how they did in earlier years."),
    "constant": ("Constant", "The mean of past returns, the same for every stock."),
    "ols": ("Regression", "A linear regression on every characteristic."),
    "ols3": ("Three-factor regression", "A regression on size, book-to-market and momentum."),
    "pls": ("Partial least squares", "A regression on the few mixes of characteristics that predict best."),
    "pcr": ("Principal components", "A regression on the few mixes that vary most."),
    "elastic_net": ("Elastic net", "A regression that shrinks weak characteristics to zero."),
    "rank_boosting": ("Trees on ranks", "Boosted trees that learn each month's order of returns."),
    "splines": ("Splines", "A regression with a curve for each characteristic."),
} | {f"nn{n}": (f"Neural network, {n} deep", "") for n in range(1, 6)}
MEASURES = {
    "Forecasts": "The number that were scored.",
    "AUC": "The chance that a figure which rose on the year was given higher odds than one which fell. "
    "0.5 is a coin toss, and 1 is perfect.",
    "AUC against trend": "The same, for whether EPS beat its four-year trend.",
    "Mean AUC": "The mean of the years' AUCs, with its 95% interval.",
    "Calibration error": "The mean gap between a stated chance and how often the rise came. Lower is better.",
    "Brier score": "The mean squared error of the stated chance. Always saying 50% scores 0.25.",
    "Error": "The mean miss, as a share of the company's assets; for EPS, of its assets per share.",
    "Gain": "How much smaller that is than the error of repeating the figures of a year before.",
    "80% range held": "The share of outcomes inside it, which should be near 80%.",
    "95% range held": "Likewise, near 95%.",
    "Width": "The median width of the 80% range, as a share of assets.",
    "Range score": "The CRPS: a miss that allows for the whole range, as a share of assets. Lower is better.",
    "$1 grew to": "Where the chart's line ends: the monthly returns, compounded, before costs.",
    "A year": "The same growth, as a yearly rate.",
    "R²": "The share of squared error that a model removes from a forecast of zero.",
    "Rank correlation": "Between a month's forecasts and its returns, on average.",
    "Sharpe ratio": "Yearly return over volatility, after costs, of the top tenth less the bottom tenth.",
}


def model_name(model: str) -> str:
    """A plugin's model goes by its own name."""
    return MODELS[model][0] if model in MODELS else model.replace("_", " ")
