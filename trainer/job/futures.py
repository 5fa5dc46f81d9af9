"""What every executor needs to run a call and pass on its result."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def on_one_thread(call: Callable[[], Result]) -> Result:
    """A sum that is divided among threads rounds differently with their number, which varies by machine."""
    with threadpool_limits(1):
        return call()


def relayed(inner: Future[Any], read: Callable[[Future[Any]], Result]) -> Future[Result]:
    """A future for what `read` makes of `inner`, once that is done."""
    outer: Future[Result] = Future()
    outer.set_running_or_notify_cancel()
    inner.add_done_callback(lambda done: settle(outer, partial(read, done)))
    return outer


def settle(future: Future[Result], call: Callable[[], Result]) -> None:
    try:
        future.set_result(call())
    except BaseException as error:
        future.set_exception(error)
