"""Both indexes under threads, forks and process pools."""

import functools
import multiprocessing
import os
import signal
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import runtime

STAYING = {f"s{number}": f"def read_config_{number}(path): pass" for number in range(200)}
QUERY = "read config 7"
load = functools.cache(runtime.load)


def items(texts):
    return [{"id": key, "label": text} for key, text in texts.items()]


class Hints:
    build = staticmethod(lambda texts: runtime.HintIndex(texts, load("code")))
    add = staticmethod(lambda index, key, text: index.add(key, text))
    add_all = staticmethod(lambda index, texts: index.add(texts))


class PlainHints(Hints):
    build = staticmethod(lambda texts: runtime.HintIndex(texts, None))


class Labels:
    build = staticmethod(lambda texts: runtime.LabelIndex(items(texts), load("labels")))
    add = staticmethod(lambda index, key, text: index.add({"id": key, "label": text}))
    add_all = staticmethod(lambda index, texts: index.add(items(texts)))


@pytest.fixture(params=[Hints, PlainHints, Labels])
def kind(request):
    return request.param


def best(index):
    return index.search(QUERY)[0].id


def churn(kind, index, rounds):
    """Enough to grow every buffer, and to make the index shed its removed slots."""
    for number in range(rounds):
        kind.add(index, f"passing{number}", f"read other{number} words{number}")
        if number >= 20:
            index.remove(f"passing{number - 20}")


def test_searches_stay_right_while_another_thread_updates(kind):
    index, done = kind.build(STAYING), threading.Event()

    def search_until_done():
        found = {best(index)}
        while not done.is_set():
            found.add(best(index))
        return found

    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(search_until_done) for _ in range(3)]
        try:
            churn(kind, index, 300)
        finally:
            done.set()
    assert [search.result() for search in searches] == [{"s7"}] * 3
    assert len(index) == len(STAYING) + 20


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore:os.fork")
def test_a_child_forked_amid_searches_and_updates_can_do_both(kind):
    index, done = kind.build(STAYING), threading.Event()

    def keep_busy(work):
        while not done.is_set():
            work()

    with ThreadPoolExecutor(2) as pool:
        pool.submit(keep_busy, lambda: best(index))
        pool.submit(keep_busy, lambda: kind.add(index, "changing", "other words"))
        statuses = []
        for _ in range(8):
            if (child := os.fork()) == 0:
                signal.alarm(20)
                try:
                    churn(kind, index, 5)
                    os._exit(best(index) != "s7")
                finally:
                    os._exit(2)
            statuses.append(os.waitpid(child, 0)[1])
        done.set()
    assert statuses == [0] * 8


def test_indexes_pickle_to_a_process_pool():
    indexes = [kind.build(STAYING) for kind in (Hints, PlainHints, Labels)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert [pool.submit(index.search, QUERY).result() for index in indexes] == [
            index.search(QUERY) for index in indexes
        ]


def test_warm_searches_keep_no_memory(kind):
    index = kind.build(STAYING)
    queries = [f"read confg {number} new{number}" for number in range(2000)]
    index.search_many(queries[:100])
    tracemalloc.start()
    try:
        for query in queries:
            index.search(query)
        assert tracemalloc.get_traced_memory()[0] < 10_000
    finally:
        tracemalloc.stop()
