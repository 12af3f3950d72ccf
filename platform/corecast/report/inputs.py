"""The tables that the HTML report is made from."""

from corecast.screen import figures

COMPANY_TABLES = (
    *figures.TABLES,
    *("problems", "core_readings", "core_rejections", "core_adjustments", "core_items"),
    *("forecast_notes", "direction_predictions", "pooled_forecasts"),
)
TABLES = (
    *COMPANY_TABLES,
    *("eval_direction", "eval_direction_overall", "eval_calibration", "eval_levels_overall"),
    *(
        "eval_forecasts",
        "eval_pooling",
        "eval_pooling_overall",
        "hedge_returns",
        "eval_returns",
        "eval_return_portfolios",
    ),
)
