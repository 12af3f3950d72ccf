import os

import pytest

from corecast.base.errors import CorecastError
from corecast.base.workers import Workers


def test_a_worker_that_dies_is_explained_and_replaced():
    with pytest.raises(CorecastError, match="lack of memory"):
        list(Workers(1).map(os._exit, [1]))
    assert list(Workers(1).map(abs, [-1])) == [1]


@pytest.mark.parametrize(("count", "sizes"), [(0, []), (1, [1]), (7, [4, 3]), (20, [8, 8, 4])])
def test_a_few_items_are_shared_among_the_workers(count, sizes):
    batches = Workers(2).batches(range(count), most=8)
    assert list(map(len, batches)) == sizes and [n for batch in batches for n in batch] == list(range(count))
