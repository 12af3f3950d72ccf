import os

import pytest

from corecast.base.errors import CorecastError
from corecast.base.workers import Workers


def test_a_worker_that_dies_is_explained_and_replaced():
    with pytest.raises(CorecastError, match="lack of memory"):
        list(Workers(1).map(os._exit, [1]))
    assert list(Workers(1).map(abs, [-1])) == [1]
