"""Run by tests in other processes: under torchrun, or to be killed mid-epoch."""

import json
import os
import signal
import sys
from pathlib import Path

import torch

import apezoo
from apezoo.evaluation import answers
from apezoo.model.objective import Objective
from apezoo.training.hooks import Constrain
from support.tiny import TinyEncoder, tiny_recipe


class PlainEncoder(TinyEncoder):
    """Without BatchNorm and dropout, any number of processes must reach the same weights."""

    def __init__(self, shape):
        super().__init__(shape)
        self.layers = torch.nn.Sequential(self.layers[0], torch.nn.ReLU())


def plain_recipe():
    apezoo.register("encoders", "plain", PlainEncoder)
    recipe = tiny_recipe(streams={"flow": {"type": "flow", "encoder": "plain"}})
    recipe["train"] |= {"optimiser": "sgd", "select": "last"}
    return recipe


def die(self, runner, *_, **__):
    if runner.iter == 6:
        os.kill(os.getpid(), signal.SIGKILL)


def watch(data, out):
    seen = {"batches": [], "scored": []}
    forward, answer = Objective.forward, answers.answer

    def watched_forward(self, output, target):
        seen["batches"].append(len(output.embedding))
        return forward(self, output, target)

    def watched_answer(recogniser, inputs, **options):
        seen["scored"].append(len(inputs["flow"]))
        return answer(recogniser, inputs, **options)

    Objective.forward = watched_forward
    torch.distributed.init_process_group("gloo")
    model = apezoo.train(plain_recipe(), data, out)
    answers.answer = watched_answer
    seen["metrics"] = apezoo.evaluate(model, data, split="validation")
    Path(f"{out}-{os.environ['RANK']}.json").write_text(json.dumps(seen))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    mode, data, out = sys.argv[1:]
    if mode == "die":
        Constrain.before_train_iter = die
        apezoo.train(tiny_recipe(), data, out)
    else:
        watch(data, out)
