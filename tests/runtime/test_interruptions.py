"""An index is whole after any exception, and no thread waits for itself."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.runtime.test_concurrency import Hints, Labels, PlainHints

FIRST = {f"a{number}": f"read config {number}" for number in range(70)}
MORE = {"a3": "send mail", "b0": "read more", "b1": "send config"}


@pytest.fixture(params=[Hints, PlainHints, Labels])
def kind(request):
    return request.param


def answers(index):
    return list(index), [index.search(query, 3) for query in ("read config", "send mail")]


def fail_at(step, action):
    """Run an action, raising before its `step`th line in our package. Says whether it got that far."""

    def trace(frame, event, argument):
        nonlocal step
        step -= event == "line" and frame.f_globals["__name__"].startswith("runtime")
        if step < 0:
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    return False


@pytest.mark.parametrize("update", ["add", "remove"])
def test_an_update_that_is_cut_short_anywhere_leaves_the_index_as_before_or_after(kind, update):
    def change(index):
        return kind.add_all(index, MORE) if update == "add" else index.remove(list(FIRST)[2:])

    changed = kind.build(FIRST)
    outcomes = [answers(changed)]
    change(changed)
    outcomes.append(answers(changed))
    for step in range(0, 10_000, 1 if update == "add" else 7):
        index = kind.build(FIRST)
        was_cut = fail_at(step, lambda index=index: change(index))
        assert answers(index) in outcomes
        kind.add(index, "later", "zebra")
        assert index.search("zebra")[0].id == "later"
        if not was_cut:
            break
    assert step > 10


OUT_OF_MEMORY = """
import resource, sys
from tests.runtime import test_concurrency

kind = getattr(test_concurrency, sys.argv[1])
many = {f"b{number}": f"def f{number}(x): return w{number}" for number in range(30_000)}
for megabytes in range(0, 16, 2):
    index = kind.build({"a": "read config"})
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), -1))
    try:
        kind.add_all(index, many)
    except (MemoryError, OSError, RuntimeError):
        pass
    resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
    assert len(index) in (1, 1 + len(many)) and index.search("read config")[0].id == "a"
    assert all(hit.id in index for hit in index.search("w7")) and all(map(len, many.values()))
"""


@pytest.mark.skipif(sys.platform != "linux" or "LD_PRELOAD" in os.environ, reason="limits the address space")
def test_running_out_of_memory_in_a_bulk_add_leaves_the_index_as_before_or_after(kind):
    subprocess.run([sys.executable, "-c", OUT_OF_MEMORY, kind.__name__], check=True, timeout=120)


def test_a_lazy_allow_may_search_while_another_thread_adds(kind):
    index = kind.build(FIRST)

    def allowed():
        adding = threading.Thread(target=kind.add, args=(index, "new", "send mail"))
        adding.start()
        adding.join(10)
        yield index.search("send mail")[0].id

    with ThreadPoolExecutor(1) as pool:
        assert [hit.id for hit in pool.submit(index.search, "send", allow=allowed()).result(5)] == ["new"]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timers")
def test_a_signal_handler_may_add_and_search_amid_searches_and_updates(kind):
    index, added, found = kind.build(FIRST), [], set()

    def handle(*_):
        added.append(f"s{len(added)}")
        kind.add(index, added[-1], "zebra")
        found.add(index.search("read config 7")[0].id)
        signal.setitimer(signal.ITIMER_REAL, 0.0005 * (len(added) < 40))

    previous = signal.signal(signal.SIGALRM, handle)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.0005)
        while len(added) < 40:
            found.add(index.search("read config 7")[0].id)
            kind.add(index, "changing", "other words")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert found == {"a7"}
    assert {hit.id for hit in index.search("zebra", 100)} == set(added)


def test_a_reused_frozenset_follows_updates(kind):
    index, allow = kind.build(FIRST), frozenset({"a3", "b0"})
    assert [hit.id for hit in index.search("read", allow=allow)] == ["a3"]
    kind.add_all(index, MORE | {"a3": "zebra quilt"})
    assert [hit.id for hit in index.search("read", allow=allow)] == ["b0"]
