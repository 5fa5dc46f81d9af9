"""An executor on a Dask cluster."""

import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from functools import partial
from typing import Any

from distributed import Client, KilledWorker

import runtime
from formats.errors import InputError, RiidoError, brief
from trainer.job.futures import Result, on_one_thread, relayed

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


class ClusterExecutor(Executor):
    """The scheduler gives a lost worker's tasks to the others. Tasks are pure, so no result changes."""

    def __init__(self, address: str) -> None:
        # Shards are meant to travel inside their tasks, as workers need not share this machine's files.
        warnings.filterwarnings("ignore", "Sending large graph")
        self._address = brief(address)
        try:
            if not address.strip():  # Dask would start a cluster of its own
                raise ValueError("the address is empty")
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {self._address} ({error}); "
                "expected the tcp://HOST:PORT that `dask scheduler` printed"
            ) from None
        self._executor = self._client.get_executor(pure=False)
        try:
            self._check_workers()
        except BaseException:
            self.shutdown()
            raise

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        if self._client.status != "running":
            raise self._lost()
        # As one opaque callable, the arguments are not searched for Dask's keys and collections.
        return relayed(self._executor.submit(on_one_thread, partial(fn, *args, **kwargs)), self._result)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._client.close()

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the scheduler at {self._address} has no worker; start some with `dask worker ADDRESS`"
            ) from None
        # A lambda travels by value, so it reaches a worker that lacks this package too.
        versions = self._client.run(lambda: __import__("runtime").__version__, on_error="return")
        for worker, version in versions.items():
            if version != runtime.__version__ and not isinstance(version, OSError):
                raise InputError(
                    f"the worker {worker} answers {brief(version)}; expected riido-hints "
                    f"{runtime.__version__}. Install this release on every worker"
                )

    def _result(self, future: Future[Result]) -> Result:
        try:
            return future.result()
        except KilledWorker:
            raise RiidoError(
                "one task ended several workers in turn; give them more memory, and run the job again"
            ) from None
        except CancelledError:
            raise self._lost() from None

    def _lost(self) -> RiidoError:
        return RiidoError(f"lost the scheduler at {self._address}; when it is back, run the job again")
