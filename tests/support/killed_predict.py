"""Predict into OUT/0, OUT/1 and so on, killing run N at its Nth flush, until one survives."""

import os
import signal
import sys
from itertools import count
from pathlib import Path

import apezoo
from support.predicting import register

model, videos, out = sys.argv[1:]
register()
loaded = apezoo.load(model, device="cpu", precision="fp32")
apezoo.predict(loaded, videos, Path(out, "unbroken"), detector="bright")
for fatal in count():
    if not (child := os.fork()):
        flushes = iter(range(fatal))

        def flush(_, flushes=flushes):
            if next(flushes, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)

        os.fsync = flush
        apezoo.predict(loaded, videos, Path(out, str(fatal)), detector="bright")
        os._exit(0)
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != -signal.SIGKILL:
        break
