"""The tables that the HTML report is made from."""

TABLES = (
    *("companies", "documents", "filings", "fundamentals", "prices", "problems"),
    *("core_readings", "core_findings", "core_rejections", "core_adjustments", "core_earnings"),
    *("direction_predictions", "earnings_forecasts", "pooled_forecasts"),
    *("eval_direction", "eval_direction_overall", "eval_calibration", "eval_levels_overall"),
    *("eval_pooling", "eval_pooling_overall", "eval_portfolios", "hedge_returns"),
    *("eval_returns", "eval_return_portfolios"),
)
