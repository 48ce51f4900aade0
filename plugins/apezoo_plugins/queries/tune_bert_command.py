from dataclasses import asdict
from pathlib import Path

import click

from apezoo.plugin_api import (
    PATH,
    ConfigError,
    device_option,
    ethogram_option,
    json_option,
    print_json,
    say,
)
from apezoo_plugins.queries.bert_corpus import BERT, EPOCHS, corpus_sentences, ethogram_sentences


@click.command("tune-bert")
@ethogram_option
@click.option("--corpus", type=PATH, help="A plain text file about the species' behaviour.")
@click.option("--out", type=PATH, required=True, help="A new folder for the tuned model.")
@click.option("--model", default=BERT, show_default=True, help="A Hub repository or a folder.")
@click.option("--epochs", type=click.IntRange(1, 10_000), default=EPOCHS, show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
@device_option
@json_option
def command(
    ethogram: str | None,
    corpus: Path | None,
    out: Path,
    model: str,
    epochs: int,
    seed: int,
    device: str,
    as_json: bool,
) -> None:
    """Fine-tune BERT on an ethogram, a corpus or both, to start behaviour queries from."""
    if ethogram is None and corpus is None:
        raise ConfigError("There is no text to learn from; give --ethogram, --corpus or both.")
    sentences = corpus_sentences(corpus) if corpus else []
    if ethogram is not None:
        from apezoo.plugin_api import load_ethogram

        sentences += ethogram_sentences(load_ethogram(ethogram))

    from apezoo_plugins.queries.masked_language import tune_bert

    tuning = tune_bert(model, sentences, out, epochs=epochs, seed=seed, device=device)
    if as_json:
        print_json(asdict(tuning))
    else:
        click.echo(tuning)
    if tuning.loss_after >= tuning.loss_before:
        say("Tuning did not help with unseen text; try fewer --epochs, or more text.")
    say(f"To use it, train with --set queries.model={out} --set queries.fine_tuned=false.")
