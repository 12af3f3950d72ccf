"""The names of the earnings models."""

from corecast.errors import CorecastError
from corecast.forecasting import direction, levels, plugin
from corecast.forecasting.settings import ForecastSettings


def check_names(settings: ForecastSettings) -> None:
    """Refuses a misspelt model, and a plugin's model that takes the name of one of ours."""
    added, unlimited = plugin.load(settings.plugin), settings.model_copy(update={"models": None})
    known = direction.models(unlimited, added) | levels.models(unlimited, added)
    if unknown := sorted((settings.chosen_models or set()) - set(known)):
        raise CorecastError(f"There is no model named {unknown[0]}. The models are: {', '.join(known)}.")
