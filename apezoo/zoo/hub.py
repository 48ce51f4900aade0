"""Moving a model folder to and from the Hugging Face Hub."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors

from apezoo.console import closing_bars, say
from apezoo.errors import ApezooError, ConfigError, OutputError, WeightsError
from apezoo.zoo.catalogue import CONFIG, REPOSITORY, WEIGHTS, Pin
from apezoo.zoo.model_folder import FILES, read_manifest

BRANCH = "main"
# A field station's link may accept a connection and then say nothing.
PATIENCE_S = 15


class NoRepositoryError(WeightsError):
    """The Hub says the same of a private repository, to someone who may not read it."""


def check_repository(repo: str) -> None:
    if not REPOSITORY.fullmatch(repo) or "--" in repo or ".." in repo or repo.endswith(".git"):
        raise ConfigError(f"'{repo}' is no Hub repository's name; write it as OWNER/REPO.")


def download(repo: str, revision: str | None) -> Path:
    """The model's folder in the Hub's cache; it is named after its commit."""
    check_repository(repo)
    revision = revision or BRANCH
    try:
        api = huggingface_hub.HfApi()
        info = api.model_info(repo, revision=revision, timeout=PATIENCE_S)
    except errors.RevisionNotFoundError:
        raise WeightsError(f"{repo} has no revision '{revision}'; check it on the Hub.") from None
    except Exception as error:
        return _from_cache(repo, revision, error)
    if not {CONFIG, WEIGHTS} <= {file.rfilename for file in info.siblings or ()}:
        raise WeightsError(
            f"{repo} holds no apezoo model ({CONFIG} and {WEIGHTS}); check the name, or ask its "
            "author to publish it again."
        )
    try:
        # A model that would be refused is refused before its weights are fetched.
        folder = _snapshot(repo, info.sha, [CONFIG])
        read_manifest(folder)
        _snapshot(repo, info.sha, FILES)
    except ApezooError:
        raise
    except Exception as error:
        raise WeightsError(
            f"Downloading {repo} failed ({_cause(error)}); run the command again."
        ) from error
    # Only now may the cache's branch move, so a broken update leaves the old model in use offline.
    with suppress(Exception):
        _snapshot(repo, revision, FILES)
    return folder


def _snapshot(repo: str, revision: str | None, files: list[str], *, offline: bool = False) -> Path:
    with closing_bars() as bar:
        found = huggingface_hub.snapshot_download(
            repo, revision=revision, allow_patterns=files, local_files_only=offline, tqdm_class=bar
        )
    return Path(found)


def _from_cache(repo: str, revision: str, error: Exception) -> Path:
    with suppress(errors.LocalEntryNotFoundError):
        folder = _snapshot(repo, revision, FILES, offline=True)
        say(f"The Hub did not give {repo} ({_cause(error)}), so the copy in the cache is used.")
        return folder
    if isinstance(error, errors.GatedRepoError):
        raise WeightsError(
            f"{repo} is gated; accept its terms on the Hub, and run `hf auth login`."
        ) from error
    if isinstance(error, errors.RepositoryNotFoundError):
        raise NoRepositoryError(
            f"'{repo}' is no folder here and no repository on the Hub; check the name, and if it "
            "is private, run `hf auth login`."
        ) from error
    raise WeightsError(
        f"The Hub did not give {repo} ({_cause(error)}), and the cache has no whole copy; "
        "check the connection, and try again."
    ) from error


def upload(files: Mapping[str, Path], repo: str, *, private: bool) -> tuple[Pin, bool]:
    """All in one commit. Returns it, and whether the repository is private."""
    api = huggingface_hub.HfApi()
    try:
        earlier = None
        with suppress(errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
            earlier = api.model_info(repo, revision=BRANCH, timeout=PATIENCE_S)
        if earlier is None:
            api.create_repo(repo, private=private, exist_ok=True)
        elif private and earlier.private is False:
            raise OutputError(
                f"{repo} exists and is public, so anyone could read this model; if that is meant, "
                "add --public (in Python, private=False)."
            )
        present = {file.rfilename for file in (earlier.siblings if earlier else None) or ()}
        # An earlier model's plots would pass for this one's.
        stale = sorted(present & set(FILES) - set(files))
        operations: list[huggingface_hub.CommitOperation] = [
            *(huggingface_hub.CommitOperationAdd(name, path) for name, path in files.items()),
            *(huggingface_hub.CommitOperationDelete(name) for name in stale),
        ]
        commit = api.create_commit(repo, operations, commit_message="Publish with apezoo")
    except ApezooError:
        raise
    except Exception as error:
        cure = (
            f"run `hf auth login` with a token that may write to {repo.partition('/')[0]}"
            if _status(error) in (401, 403)
            else "run the command again"
        )
        raise OutputError(f"Publishing to {repo} failed ({_cause(error)}); {cure}.") from error
    return Pin(repo, commit.oid), private or bool(earlier and earlier.private)


def page_of(repo: str) -> str:
    return f"{huggingface_hub.constants.ENDPOINT}/{repo}"


def _status(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _cause(error: BaseException) -> str:
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if status := _status(error):
        return f"it answered {status}"
    return " ".join(str(error).split())[:160].rstrip(".") or type(error).__name__
