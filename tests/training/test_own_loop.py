import pickle

import pytest
import torch
from torch.utils.data import DataLoader

import apezoo
from support.tiny import tiny_recipe


@pytest.mark.parametrize("frozen", [False, True])
def test_a_plain_loop_learns_from_the_dataset(clips, frozen):
    recipe = tiny_recipe(head="linear")
    changes = {"streams.rgb.frozen": frozen, "train.augment.mirror": False}
    training, test = (
        apezoo.dataset(recipe, clips, s, overrides=changes) for s in ("train", "test")
    )
    assert (len(training), len(test), training.labels) == (36, 18, ["across", "down", "still"])
    model = training.model
    torch.manual_seed(0)
    optimiser = torch.optim.AdamW(model.parameters(), 0.02)
    for _ in range(15):
        for batch in DataLoader(training, 12, shuffle=True):
            optimiser.zero_grad()
            logits = model(batch["inputs"]).logits
            torch.nn.functional.cross_entropy(logits, batch["target"]).backward()
            optimiser.step()
    (batch,) = DataLoader(pickle.loads(pickle.dumps(test)), len(test))
    said = model.eval()(batch["inputs"]).logits.argmax(1)
    assert (said == test.targets.argmax(1)).float().mean() > 0.8


def test_only_the_training_split_is_augmented(clips):
    for split, views in (("train", 4), ("validation", 1)):
        windows = apezoo.dataset(tiny_recipe(), clips, split)
        torch.manual_seed(0)
        seen = {windows[0]["inputs"]["rgb"].numpy().tobytes() for _ in range(12)}
        assert min(len(seen), 4) == views
    with pytest.raises(apezoo.ApezooError, match="did you mean 'validation'"):
        apezoo.dataset(tiny_recipe(), clips, "validate")
