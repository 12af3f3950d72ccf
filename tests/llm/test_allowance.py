import pytest

from corecast.llm.allowance import monthly_allowance
from corecast.llm.messages import Usage
from corecast.llm.session import Session
from corecast.llm.settings import LLMSettings


def test_runs_share_the_month_and_one_that_never_ends_keeps_its_part(tmp_path):
    first, second, third, fourth = (
        Session(LLMSettings(max_cost=2, monthly_cost=3), tmp_path) for _ in range(4)
    )
    with monthly_allowance(first), monthly_allowance(second), monthly_allowance(third):
        assert [each.budget.cap for each in (first, second, third)] == [2, 1, 0]
        first.budget.charge(1.5, Usage())
        second.budget.charge(0.25, Usage())
    with monthly_allowance(fourth):
        assert fourth.budget.cap == pytest.approx(1.25)
