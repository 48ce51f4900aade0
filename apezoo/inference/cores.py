"""Sharing a batch among this machine's cores, and saying how long it will take."""

import os
import signal
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from itertools import islice
from pickle import PicklingError
from threading import Thread

import psutil
import torch

from apezoo.console import say
from apezoo.inference.pipeline import Pipeline
from apezoo.inference.video_batch import Task, attempt
from apezoo.results.video_result import VideoResult

# The first videos are timed here, until there are this many or they have taken this long.
TRIAL_VIDEOS, TRIAL_S = 6, 8.0
# A worker takes seconds to start, so less work than this is done in this process.
WORTH_SHARING_S = 20.0
WORKER_BYTES = 2 << 30
THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)

_pipeline: Pipeline


def on_this_machine(
    pipeline: Pipeline, workers: int | None, tasks: Sequence[Task]
) -> Iterator[VideoResult]:
    """Results in any order. By default a long job on a CPU gets a process for each core."""
    waiting = dict(enumerate(tasks))
    seconds: list[float] = []
    # From all over the folder, since one camera's clips are much alike.
    for place in list(waiting)[:: max(len(tasks) // TRIAL_VIDEOS, 1)]:
        start = time.monotonic()
        yield attempt(pipeline, waiting.pop(place))
        seconds.append(time.monotonic() - start)
        if sum(seconds[1:]) > TRIAL_S:
            break
    # The first one also loaded the networks.
    left = len(waiting) * sum(seconds[1:]) / max(len(seconds) - 1, 1)
    count = min(workers or (_affordable(pipeline) if left > WORTH_SHARING_S else 1), len(waiting))
    if left > WORTH_SHARING_S:
        say(f"At this pace, the other {len(waiting):,} videos will take about {_duration(left)}.")
    if count > 1:
        yield from _shared(pipeline, waiting, count)
    yield from (attempt(pipeline, task) for task in waiting.values())


def _affordable(pipeline: Pipeline) -> int:
    recogniser = pipeline.predictor.recogniser
    if recogniser.compute.device != "cpu":
        return 1
    # A worker holds the weights, and a faster copy of them.
    each = WORKER_BYTES + 2 * sum(tensor.nbytes for tensor in recogniser.state_dict().values())
    return max(min(torch.get_num_threads(), psutil.virtual_memory().available // each), 1)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def _shared(pipeline: Pipeline, waiting: dict[int, Task], count: int) -> Iterator[VideoResult]:
    """Takes each finished task out of `waiting`, so that what a broken pool leaves can be done."""
    # Unlike multiprocessing, loky does not run the caller's script again in each worker.
    from loky import ProcessPoolExecutor

    limits = dict.fromkeys(THREAD_LIMITS, str(max(torch.get_num_threads() // count, 1)))
    # It would take the loading of a network for a leak, and start the worker again each time.
    limits["LOKY_MAX_MEMORY_LEAK_SIZE"] = str(psutil.virtual_memory().total)
    pool = ProcessPoolExecutor(
        count, initializer=_settle, initargs=(pipeline, os.getpid()), env=limits
    )
    unsent = iter(list(waiting))
    running: dict[Future[VideoResult], int] = {}
    try:
        while waiting:
            # A few at a time, so that memory does not grow with the folder.
            running |= {
                pool.submit(_attempt, waiting[n]): n
                for n in islice(unsent, 2 * count - len(running))
            }
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield future.result()
                del waiting[running.pop(future)]
    except (BrokenExecutor, PicklingError, TypeError) as error:
        say(f"The workers stopped ({type(error).__name__}), so one process does the rest.")
    finally:
        pool.shutdown(wait=False, kill_workers=True)


def _settle(pipeline: Pipeline, parent: int) -> None:
    global _pipeline
    _pipeline = pipeline
    # The command answers Ctrl-C for all, and a killed command must leave no worker behind.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=lambda: (psutil.Process(parent).wait(), os._exit(1)), daemon=True).start()


def _attempt(task: Task) -> VideoResult:
    return attempt(_pipeline, task)
