import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import apezoo
from support.tiny import tiny_recipe
from support.train_script import plain_recipe

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and gloo")


def run(*arguments):
    environment = os.environ | {
        "PYTHONPATH": str(Path(__file__).parents[1]),
        "OMP_NUM_THREADS": str(torch.get_num_threads()),
    }
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(clips, tmp_path):
    killed = run("support.train_script", "die", clips, tmp_path / "killed")
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert (tmp_path / "killed" / "checkpoint.pt").is_file()
    resumed = apezoo.train(tiny_recipe(), clips, tmp_path / "killed", resume=True)
    unbroken = apezoo.train(tiny_recipe(), clips, tmp_path / "unbroken")
    states = [model.recogniser.state_dict() for model in (resumed, unbroken)]
    torch.testing.assert_close(*states, atol=0, rtol=0)


def test_two_processes_mine_the_global_batch_and_score_each_sample_once(clips, tmp_path):
    torchrun = ["torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    loopback = ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    result = run(
        *torchrun, *loopback, "-m", "support.train_script", "watch", clips, tmp_path / "two"
    )
    assert result.returncode == 0, result.stderr
    seen = [json.loads((tmp_path / f"two-{rank}.json").read_text()) for rank in (0, 1)]
    assert set(seen[0]["batches"]) == set(seen[1]["batches"]) == {8}
    # Nine windows do not divide by two, which is when samplers usually repeat one.
    assert [sum(each["scored"]) for each in seen] == [5, 4]

    alone = apezoo.train(plain_recipe(), clips, tmp_path / "one")
    together = apezoo.load(tmp_path / "two" / "model")
    states = [model.recogniser.state_dict() for model in (alone, together)]
    torch.testing.assert_close(*states, atol=1e-3, rtol=1e-3)
    assert seen[0]["metrics"] == seen[1]["metrics"]
    assert seen[0]["metrics"]["samples"] == 3
