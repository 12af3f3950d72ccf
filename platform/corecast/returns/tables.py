"""Stock characteristics, return forecasts and their scores."""

from corecast.market.tables import MONTH, PRICES
from corecast.returns.definitions import CHARACTERISTICS, NEWS
from corecast.store.columns import CIK, MODEL, day, flag, integer, number, text
from corecast.store.schema import Column, Table

WEIGHTING = {"weighting": text("`equal`, or `value`: by size as the month began")}
PORTFOLIO_MONTH = MONTH | {
    "stocks": integer("Stocks held"),
    "ret": number("The month's return, before costs"),
    "turnover": number("Half of what was traded, over the value of one side: 2 replaces both sides"),
    "cost": number("What that trading cost, at rates that grow with illiquidity"),
}
PERFORMANCE = {
    "months": integer("Months held"),
    "stocks": number("Stocks held in the average month"),
    "mean_return": number("A month, before costs"),
    "mean_return_t": number("Its Newey-West t; null under 12 months"),
    "sharpe": number("Annualised"),
    "drawdown": number("The largest loss from a peak, as a share of it"),
    "turnover": PORTFOLIO_MONTH["turnover"],
    "cost": number("Of trading, a month"),
    "net_return": number("A month, after costs"),
    "net_sharpe": number("Annualised, after costs"),
    "net_growth": number("The compound return a year held, after costs"),
    "capm_alpha": number("A month, against the market; null without `--factors`"),
    "capm_alpha_t": number("Its Newey-West t"),
    "alpha": number("A month, against all the `factors`"),
    "alpha_t": number("Its Newey-West t"),
    "factors": text("The factors that were supplied"),
}
ALL_STOCKS = "all_"  # begins the name of a figure for all stocks, beside that for the investable ones
BESIDE = (
    "stocks",
    "ret",
    "mean_return",
    "sharpe",
    "turnover",
    "cost",
    "net_return",
    "net_sharpe",
    "alpha",
    "alpha_t",
)
SURVIVAL = {
    "exit_rate": number("The share of the stocks that leave the price file in a year"),
    "caveat": text("Set where so few leave that the sample, or many of its years, are of survivors"),
}
SAMPLE = {"size_measure": text("`market value`, or `dollar volume` where most stocks have none")} | SURVIVAL
REFIT = {"fiscal_year": integer("Year t's models are fitted on 30 June t, and predict July t to June t+1")}
HORIZON = {"horizon": integer("Months predicted: 1 or 12")}
PREDICTED_MONTH = (
    {
        "cik": CIK["cik"]._replace(description="Null for a security that is no company's of this home"),
        "security": PRICES.columns["security"],
    }
    | REFIT
    | {
        "month": day("The last day of the first month predicted"),
        "known_at": day("The last day of the month before"),
    }
)
CHARACTERISTIC = {"characteristic": text("A column of `stock_characteristics`, or `own_` and one of yours")}
DECILE = (
    MODEL
    | WEIGHTING
    | {"portfolio": text("`1` to `10`, over the risk-free rate, or `long_short`: 10 less 1")}
)


def _with_all_stocks(columns: dict[str, Column]) -> dict[str, Column]:
    beside = {ALL_STOCKS + name: columns[name] for name in BESIDE if name in columns}
    return columns | {
        name: column._replace(description=f"`{name.removeprefix(ALL_STOCKS)}`, of all stocks")
        for name, column in beside.items()
    }


STOCK_CHARACTERISTICS = Table(
    "stock_characteristics",
    "One row a stock and month: its characteristics as the month began, as ranks from -1 to 1.",
    PREDICTED_MONTH
    | {"in_panel": flag("It trains and scores the models"), "industry": integer("Today's two-digit SIC code")}
    | {name: number(description) for name, (description, _) in CHARACTERISTICS.items()},
    key=("cik", "security", "month"),
    optional_key=("cik", "security"),
    unit=("fiscal_year",),
)
RETURN_PREDICTIONS = Table(
    "return_predictions",
    "One row a stock, month, horizon and model: the expected return.",
    PREDICTED_MONTH
    | HORIZON
    | MODEL
    | {
        "expected_return": number(
            "Over the horizon, as a decimal; less the risk-free rate if `--factors` has it"
        )
    },
    key=("cik", "security", "month", "horizon", "model"),
    optional_key=("cik", "security"),
    unit=("fiscal_year",),  # the models together, as `corecast` is made of the others
)
RETURN_FITS = Table(
    "return_fits",
    "One row a year, horizon and model: what validation chose.",
    REFIT
    | HORIZON
    | MODEL
    | {
        "tuned": text("The chosen settings"),
        "validation_r2": number("Against zero"),
        "weight": number("The model's weight in `corecast`"),
        "training_rows": integer("Stock-months"),
        "inputs": integer("Characteristics, their products with macro series, and industry dummies"),
        "validation_from": day("The validation period's first month"),
    },
    key=("fiscal_year", "horizon", "model"),
    unit=RETURN_PREDICTIONS.unit,
    written_with=RETURN_PREDICTIONS,
)
RETURN_IMPORTANCE = Table(
    "return_importance",
    "One row a year, monthly model and characteristic.",
    REFIT
    | MODEL
    | CHARACTERISTIC
    | {"r2_fall": number("The fall in training R² when it is set to its median")},
    key=("fiscal_year", "model", "characteristic"),
    unit=RETURN_PREDICTIONS.unit,
    written_with=RETURN_PREDICTIONS,
)
RETURN_EFFECTS = Table(
    "return_effects",
    "The monthly models' marginal effects and interactions.",
    REFIT
    | MODEL
    | CHARACTERISTIC
    | {
        "level": number("Its rank, from -1 to 1"),
        "other": text("A second characteristic or a macro series; null for a marginal effect"),
        "other_level": number("Its rank, or a macro series' standard deviations from its mean"),
        "effect": number("The forecast, less that with every input in the middle"),
    },
    key=("fiscal_year", "model", "characteristic", "level", "other", "other_level"),
    unit=RETURN_PREDICTIONS.unit,
    optional_key=("other", "other_level"),
    written_with=RETURN_PREDICTIONS,
)
EVAL_RETURNS = Table(
    "eval_returns",
    "How well each model predicted returns, out of sample.",
    {"fiscal_year": integer("Null for all years together")}
    | HORIZON
    | MODEL
    | {
        "stocks": text("`investable`, `all`, or the `large` or `small` 30% by size"),
        "n": integer("Stock-months scored"),
        "r2": number("Against a forecast of zero"),
        "r2_vs_mean": number("Against each stock's own past mean"),
        "rank_ic": number("The mean monthly rank correlation with returns; null for a constant forecast"),
        "rank_ic_t": number("Its Newey-West t"),
    }
    | SAMPLE,
    key=("fiscal_year", "horizon", "model", "stocks"),
    unit=(),
    optional_key=("fiscal_year",),
    headline="fiscal_year IS NULL AND stocks IN ('investable', 'all')",
)
EVAL_RETURN_TESTS = Table(
    "eval_return_tests",
    "The Diebold-Mariano matrix.",
    HORIZON
    | MODEL
    | {
        "rival": text("The model that it is compared with"),
        "months": integer("Months compared"),
        "statistic": number("Standard normal; positive favours `model`"),
        "bonferroni": flag("`model` wins at 5%, one-sided, allowing for its number of rivals"),
    },
    key=("horizon", "model", "rival"),
    unit=(),
    written_with=EVAL_RETURNS,
    headline="model = 'corecast'",
)
EVAL_RETURN_PORTFOLIOS = Table(
    "eval_return_portfolios",
    "What each decile of the monthly forecasts earned among investable stocks, and among all.",
    DECILE | _with_all_stocks(PERFORMANCE) | SAMPLE,
    key=tuple(DECILE),
    unit=(),
    written_with=EVAL_RETURNS,
    headline="portfolio = 'long_short'",
)
DECILE_RETURNS = Table(
    "decile_returns",
    "One row a decile portfolio and month, among investable stocks and among all.",
    DECILE | _with_all_stocks(PORTFOLIO_MONTH),
    key=(*DECILE, "month"),
    unit=(),
    written_with=EVAL_RETURNS,
)
EVAL_RETURN_IMPORTANCE = Table(
    "eval_return_importance",
    "What each monthly model relies on, over all its refits.",
    MODEL | CHARACTERISTIC | {"importance": number("Its share of the falls in `return_importance`")},
    key=("model", "characteristic"),
    unit=(),
    written_with=EVAL_RETURNS,
)
EVAL_DRIFT = Table(
    "eval_drift",
    "Returns after the panel's filings: the equal-weighted decile with the best news, less the worst.",
    {
        "signal": text(f"One of the characteristics {', '.join(f'`{name}`' for name in NEWS)}"),
        "months_after": text(
            "`1`, `1-3` or `4-6`; or `0` for the filing's own month, which nobody can trade"
        ),
        "sample": text("`investable` or `all`"),
        "rank_ic": EVAL_RETURNS.columns["rank_ic"],
        "rank_ic_t": EVAL_RETURNS.columns["rank_ic_t"],
    }
    | PERFORMANCE
    | SURVIVAL,
    key=("signal", "months_after", "sample"),
    unit=(),
    headline="sample = 'investable'",
)
RETURN_SIMULATIONS = Table(
    "return_simulations",
    "The return models in Gu, Kelly and Xiu's two SIMULATED worlds. No build makes it.",
    {"world": text("`linear` or `nonlinear`; both are simulated")}
    | MODEL
    | {
        "repetitions": integer("Simulated markets"),
        "r2": number("Mean test R² against the training mean"),
        "r2_se": number("Its standard error"),
        "gap": number("The `oracle`'s R² less this one. The oracle regresses on the three true terms"),
        "gap_se": number("Its standard error"),
    },
    key=("world", "model"),
    unit=(),
    headline="true",
)
