import os
import threading

import pytest

from corecast.base.errors import CorecastError
from corecast.base.workers import Workers, in_threads


def test_a_worker_that_dies_is_explained_and_replaced():
    with pytest.raises(CorecastError, match="lack of memory"):
        list(Workers(1).map(os._exit, [1]))
    assert list(Workers(1).map(abs, [-1])) == [1]


@pytest.mark.parametrize(("count", "sizes"), [(0, []), (1, [1]), (7, [4, 3]), (20, [8, 8, 4])])
def test_a_few_items_are_shared_among_the_workers(count, sizes):
    batches = Workers(2).batches(range(count), most=8)
    assert list(map(len, batches)) == sizes and [n for batch in batches for n in batch] == list(range(count))


def test_threads_keep_the_order_when_a_later_item_ends_first():
    second_ended = threading.Event()

    def work(item):
        if item == 0:
            assert second_ended.wait(60)
        second_ended.set()
        return item

    assert list(in_threads(work, range(6))) == list(range(6))


def test_threads_read_only_a_few_items_ahead():
    items = iter(range(100))
    assert next(in_threads(abs, items, count=2)) == 0
    assert next(items) == 3


def test_an_error_in_a_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda item: 1 / item, [1, 0, 2]))
