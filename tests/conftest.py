import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_outside_settings():
    """The developer's own settings stay out, and no test can reach the real EDGAR or OpenAI."""
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ:
            if name.startswith(("CORECAST_", "OPENAI_", "DAGSTER_")) and name != "CORECAST_TEST_DATA":
                patch.delenv(name)
        patch.setenv("CORECAST_EDGAR_URL", "http://127.0.0.1:1")
        patch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
        yield
