"""Running one task for each video on a Dask cluster."""

import pickle
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any, TypeVar

from apezoo.console import say
from apezoo.errors import ConfigError, OutputError, PluginError

if not find_spec("distributed"):
    raise PluginError(
        "A scheduler needs Dask, which is not installed; `pip install 'apezoo[dask]'`."
    )

import cloudpickle
import distributed

Item = TypeVar("Item")
Result = TypeVar("Result")

_unpacking = threading.Lock()


class Cluster:
    KEPT_DYING = "Every worker that took this video died; give them more memory, or leave it out."

    def __init__(self, client: distributed.Client) -> None:
        self.client = client

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """On any one worker."""
        return self.client.submit(function, *arguments, pure=False).result()

    def map(
        self,
        prepare: Callable[[], Callable[[Item], Result]],
        items: Sequence[Item],
        died: Callable[[Item], Result],
    ) -> Iterator[Result]:
        """Results as they come. Each worker calls `prepare` once for the function to apply.

        A dead worker's items go to the others; `died` answers for one that kills them all.
        """
        if not items:
            return
        name = f"apezoo-{uuid.uuid4().hex}"
        # The scheduler hands a plugin to workers that join later too, unlike scattered data.
        self.client.register_plugin(_Work(cloudpickle.dumps(prepare)), name)
        # Packed, because Dask would take a tuple apart in search of futures.
        packed = [cloudpickle.dumps(item) for item in items]
        keys = [f"{name}-{place}" for place in range(len(items))]
        futures = self.client.map(_apply, packed, key=keys, plugin=name)
        waiting = dict(zip(futures, items, strict=True))
        del futures, packed
        try:
            for future in distributed.as_completed(list(waiting), loop=self.client.loop):
                item = waiting.pop(future)
                try:
                    yield future.result()
                except distributed.KilledWorker:
                    yield died(item)
                future.release()
        finally:
            if self.client.status == "running":
                with suppress(OSError):
                    self.client.cancel(list(waiting))
                    self.client.unregister_worker_plugin(name)


@contextmanager
def connected(scheduler: Any) -> Iterator[Cluster]:
    """`scheduler` is an address, or a cluster object such as dask-jobqueue's."""
    try:
        client = distributed.Client(scheduler, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ConfigError(
            f"No Dask scheduler answers at {scheduler}; give the address that it printed, "
            "as in tcp://HOST:8786."
        ) from error
    try:
        with client:
            if not client.nthreads():
                say("Waiting for a Dask worker.")
            yield Cluster(client)
    except (distributed.CancelledError, distributed.comm.CommClosedError) as error:
        raise OutputError(
            "The Dask scheduler has gone; start it and run the command again, which skips "
            "the finished videos."
        ) from error


class _Work(distributed.WorkerPlugin):
    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self.function: Callable[[Any], Any] | None = None


def _apply(item: bytes, plugin: str) -> Any:
    work: Any = distributed.get_worker().plugins[plugin]
    with _unpacking:
        if work.function is None:
            work.function = pickle.loads(work.packed)()
            work.packed = b""
    return work.function(pickle.loads(item))
