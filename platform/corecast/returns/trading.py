"""The characteristics that need only prices. Each is a formula over one stock's unbroken run of months."""

import polars as pl

c = pl.col
Formulas = dict[str, tuple[str, pl.Expr]]  # each with its description


def positive(amount: pl.Expr) -> pl.Expr:
    return pl.when(amount > 0).then(amount)


def _momentum(first: int, last: int) -> pl.Expr:
    """The log return from `first` to `last` months before the month predicted."""
    return _growth.rolling_sum(last - first + 1).shift(first - 1)


def _covariance(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    """Over the last three years, and at least one."""

    def mean(values: pl.Expr) -> pl.Expr:
        return pl.when((one + other).is_not_null()).then(values).rolling_mean(36, min_samples=12)

    return mean(one * other) - mean(one) * mean(other)


def _yearly_mean(values: pl.Expr) -> pl.Expr:
    return values.rolling_mean(12, min_samples=3)


_ret, _volume, _volatility = c("ret"), c("dollar_volume"), c("volatility")
_growth = _ret.clip(-0.9999).log1p()
_level = _growth.fill_null(0).cum_sum()
_market = pl.when(_ret.is_not_null()).then("market")
_beta = _covariance(_ret, _market) / _covariance(_market, _market)
_turnover = _volume / c("market_value")

TRADING: Formulas = {
    "mom1m": ("Last month's return", _ret),
    "mom6m": ("Return over months 2 to 6 before", _momentum(2, 6)),
    "mom12m": ("Return over months 2 to 12 before", _momentum(2, 12)),
    "mom36m": ("Return over months 13 to 36 before", _momentum(13, 36)),
    "chmom": ("The last six months' return less that of the six before", _momentum(1, 6) - _momentum(7, 12)),
    "high12m": (
        "The price over its highest month end of the year",
        _level - _level.rolling_max(12, min_samples=3),
    ),
    "season": (
        "The mean return in the same calendar month of the last five years",
        pl.mean_horizontal(_growth.shift(12 * years - 1) for years in range(1, 6)),
    ),
    "mvel1": ("Market value; in a month when no stock has one, dollar volume", c("size")),
    "dolvol": ("Dollar volume, two months before", _volume.shift()),
    "chvol": ("Last month's dollar volume over the year's mean", _volume / _yearly_mean(_volume)),
    "turn": ("Dollar volume over market value, for three months", _turnover.rolling_mean(3)),
    "std_turn": ("Its volatility over twelve months", _turnover.rolling_std(12)),
    "std_dolvol": ("Volatility of log monthly dollar volume", positive(_volume).log().rolling_std(12)),
    "ill": ("Absolute monthly return over dollar volume", (_ret.abs() / positive(_volume)).rolling_mean(3)),
    "zerotrade": ("The share of the year's months in which the price stood", _yearly_mean((_ret == 0) * 1.0)),
    "baspread": (
        "Roll's measure: the autocovariance of monthly returns, negated",
        -_covariance(_growth, _growth.shift()),
    ),
    "retvol": ("Volatility of last month's daily returns", _volatility),
    "retvol12m": ("Its mean over the year", _yearly_mean(_volatility)),
    "maxret": ("Last month's largest daily return", c("max_return")),
    "maxret12m": ("The year's largest monthly return", _ret.rolling_max(12, min_samples=3)),
    "beta": ("Beta on the mean stock's return, over 36 months", _beta),
    "betasq": ("Its square", _beta**2),
    "idiovol": ("The variance that it leaves", _covariance(_ret, _ret) - _beta * _covariance(_ret, _market)),
    "pricedelay": (
        "Covariance with the mean stock's return of a month before",
        _covariance(_ret, _market.shift()),
    ),
    "age": ("Months with a return so far", _ret.cum_count()),
}
