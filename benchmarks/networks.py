"""Encoders beside MMAction2's and transformers' own, eager in fp32, on 16 real frames of 224 px.

Agreement is the error in the output tensor, since no trained ape head is at hand. Slow R50 has
inflated ImageNet weights, V-JEPA 2 its published ones and TimeSformer random ones.

    python benchmarks/networks.py [r50] [timesformer] [vjepa2] [--int8]
"""

import argparse
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

import torch
from torch import Tensor, nn
from transformers import TimesformerModel, VJEPA2Model

import apezoo
from apezoo.model.compute import choose_compute
from int8 import quantise
from side_by_side import INFLATED, StockSlowR50, begin, compare, relative_error, run, trap_frames

VJEPA2 = "facebook/vjepa2-vitl-fpc64-256"


def stock_r50(encoder: nn.Module) -> Callable[[Tensor], Tensor]:
    encoder.load_pretrained(INFLATED)
    return StockSlowR50(encoder)


def stock_timesformer(encoder: nn.Module) -> Callable[[Tensor], Tensor]:
    model = TimesformerModel(encoder.config).eval().to(choose_compute().device)
    encoder.load_state_dict({k.removeprefix("encoder."): v for k, v in model.state_dict().items()})

    def forward(clip: Tensor) -> Tensor:
        patches = model(clip.permute(0, 1, 4, 2, 3)).last_hidden_state[:, 1:]
        return patches.unflatten(1, (-1, clip.shape[1])).transpose(1, 2)

    return forward


def stock_vjepa2(encoder: nn.Module) -> Callable[[Tensor], Tensor]:
    encoder.load_pretrained(VJEPA2)
    model = VJEPA2Model.from_pretrained(VJEPA2, crop_size=224).eval().to(choose_compute().device)
    return lambda clip: model.get_vision_features(clip.permute(0, 1, 4, 2, 3))


CASES = {
    "r50": ("r50", {}, stock_r50),
    "timesformer": ("timesformer", {"streams.rgb.encoder.tokens": "patches"}, stock_timesformer),
    "vjepa2": ("vjepa2-probe", {}, stock_vjepa2),
}


@torch.no_grad()
def measure(name: str, repeats: int, int8: bool) -> None:
    recipe, settings, make_stock = CASES[name]
    compute = replace(choose_compute(), automatic=False)
    model = apezoo.build(recipe, settings | {"streams.rgb.pool": None}).eval().run_on(compute)
    stream = model.stream("rgb")
    network = make_stock(stream.encoder)
    clip = torch.from_numpy(trap_frames(16)[None, :, 90:314, 250:474]).to(compute.device)
    stock = run(lambda: network(stream.normalise(clip)), repeats)
    ours = run(lambda: model.encode("rgb", clip), repeats)
    reach = 2 if compute.precision == "fp32" else 4
    compare(name, stock, ours, reach, relative_error(ours.result, stock.result))
    if int8 and name != "r50":
        encoder = deepcopy(stream.encoder).cpu()
        encoder.simplify()
        quantise(encoder)
        trial = run(lambda: encoder(stream.normalise(clip.cpu())), repeats)
        reach = 2 if compute.precision == "fp32" else 8
        compare(f"{name}, int8", stock, trial, reach, relative_error(trial.result, stock.result))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=list(CASES))
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--int8", action="store_true", help="also try 8-bit linear layers")
    arguments = parser.parse_args()
    begin()
    for name in arguments.networks:
        measure(name, arguments.repeats, arguments.int8)


if __name__ == "__main__":
    main()
