"""Telling a zoo name, a Hub repository and a folder apart, and finding the weights of each."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from apezoo.console import say
from apezoo.errors import ConfigError, ModelFormatError, WeightsError, did_you_mean
from apezoo.zoo import hub
from apezoo.zoo.catalogue import (
    CONFIG,
    NAMESPACE,
    REPOSITORY,
    is_model_folder,
    list_models,
    model_folder_in,
    places,
)

HUB_PREFIX = "hf://"


class Address(NamedTuple):
    kind: Literal["name", "recipe", "repository", "folder"]
    where: str
    revision: str | None = None


class Found(NamedTuple):
    folder: Path
    description: str
    """How to tell the user which weights these are."""


def address_of(source: str | os.PathLike[str], revision: str | None = None) -> Address:
    text = os.fspath(source)
    if isinstance(source, str):
        if text in list_models():
            if is_model_folder(Path(text)):
                say(f"'{text}' is a zoo name; for the folder of that name, write ./{text}.")
            return Address("name", text, revision)
        if repository := _repository(text, revision):
            return repository
    if revision is not None:
        raise ConfigError(f"'{text}' is no Hub repository, so it has no revision; leave that out.")
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib's raises for an unknown user)
    if path.suffix.lower() in (".yaml", ".yml") and not os.path.isdir(path):  # noqa: PTH112
        return Address("recipe", str(path))
    if text and os.path.isdir(path):  # noqa: PTH112 (pathlib's raises for a name that is too long)
        return Address("folder", str(model_folder_in(path)))
    if os.path.isfile(path):  # noqa: PTH113
        raise ModelFormatError(
            f"{path} is a file; give the folder that holds the model's {CONFIG}."
        )
    if isinstance(source, str) and path.name == text:
        raise ConfigError(
            f"There is no model or folder named '{text}'; {did_you_mean(text, list_models())}"
        )
    on_hub = f", or write {HUB_PREFIX}{text} for the Hub" if REPOSITORY.fullmatch(text) else ""
    raise ConfigError(f"There is no folder {text}; check the path{on_hub}.")


def _repository(text: str, revision: str | None) -> Address | None:
    repo, _, suffix = text.removeprefix(HUB_PREFIX).partition("@")
    if text.startswith(HUB_PREFIX):
        hub.check_repository(repo)
    elif not REPOSITORY.fullmatch(repo):
        return None
    elif revision is None and os.path.isdir(text if suffix else repo.partition("/")[0]):  # noqa: PTH112
        # A slip in `run/model` must not fetch a stranger's weights, nor tell the Hub the path.
        return None
    if suffix and revision not in (None, suffix):
        raise ConfigError(f"'{text}' and revision='{revision}' disagree; give one revision.")
    return Address("repository", repo, suffix or revision)


def fetch(address: Address) -> Found | None:
    """The saved model at this address; None for a recipe or zoo name that has none."""
    if address.kind == "folder":
        return Found(Path(address.where), f"the folder {address.where}")
    if address.kind == "repository":
        return _download(address.where, address.revision)
    return _by_name(address.where, address.revision) if address.kind == "name" else None


def _download(repo: str, revision: str | None, why: str = "") -> Found:
    folder = hub.download(repo, revision)
    return Found(folder, f"the Hub repository {repo} at commit {folder.name[:10]}{why}")


def _by_name(name: str, revision: str | None) -> Found | None:
    for place in places(name):
        if place.kind == "namespace":
            try:
                return _download(place.where, revision, f" (from {NAMESPACE})")
            except hub.NoRepositoryError:
                # A lab's zoo need not have every name. Any other failure is an error.
                say(f"The Hub has no {place.where}, or it is private and needs `hf auth login`.")
            except WeightsError as error:
                cure = f"to use other weights for '{name}', unset {NAMESPACE}"
                raise WeightsError(f"{str(error).rstrip('.')} ({cure}).") from error
        elif place.kind == "pinned":
            why = "" if revision else " (pinned in its card)"
            return _download(place.where, revision or place.revision, why)
        elif place.kind == "reproduced" and revision is None:
            return Found(
                Path(place.where), f"the weights reproduced on this machine, {place.where}"
            )
    if revision is not None:
        raise WeightsError(
            f"'{name}' is in no Hub repository, so it has no revision; leave it out."
        )
    return None
