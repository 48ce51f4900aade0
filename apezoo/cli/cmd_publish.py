import click

from apezoo.cli.shared_options import print_table


@click.command()
@click.argument("model")
@click.argument("repo", metavar="OWNER/REPO")
@click.option("--public", is_flag=True, help="Let anyone read it; otherwise it is private.")
@click.option("--dry-run", is_flag=True, help="Show all that would be sent, and send nothing.")
def command(model: str, repo: str, public: bool, dry_run: bool) -> None:
    """Upload a model to the Hugging Face Hub, in one commit.

    MODEL is a saved model's folder, a training run's folder or a zoo name. Log in first with
    `hf auth login`.
    """
    from apezoo.zoo.load import load

    sent = load(model, device="cpu").push_to_hub(repo, private=not public, dry_run=dry_run)
    if dry_run:
        for name, text in sent.texts.items():
            click.secho(f"==> {name} <==", bold=True)
            click.echo(f"{text.rstrip()}\n")
    click.echo(sent)
    print_table(((name, f"{size:>13,} bytes") for name, size in sent.files.items()), indent="  ")
