"""The names of the earnings models."""

from corecast.base.errors import CorecastError
from corecast.forecasting import plugin
from corecast.forecasting.direction import models as direction_models
from corecast.forecasting.levels import models as level_models
from corecast.forecasting.quarterly import scoring
from corecast.forecasting.settings import ForecastSettings


def check_names(settings: ForecastSettings) -> None:
    """Refuses a misspelt model, and a plugin's model that takes the name of one of ours."""
    added, unlimited = plugin.load(settings.plugin), settings.model_copy(update={"models": None})
    annual = direction_models.models(unlimited, added) | level_models.models(unlimited, added)
    known = list(dict.fromkeys([*annual, *scoring.NAMES]))
    if unknown := sorted((settings.chosen_models or set()) - set(known)):
        raise CorecastError(f"There is no model named {unknown[0]}. The models are: {', '.join(known)}.")
