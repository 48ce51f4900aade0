"""Every workaround that OpenMMLab's last releases need, each with its reason."""

import sys
import types
import warnings
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from apezoo.errors import PluginError

# mmaction2 requires decord, which has no Arm build and which nothing here uses.
INSTALL_MMACTION = "pip install --no-deps mmaction2==1.2.0 einops"


@cache
def mmaction_models() -> types.ModuleType:
    """Import `mmaction.models`, which fails as published."""
    if not find_spec("mmaction"):
        raise PluginError(f"This needs MMAction2, which is not installed; run `{INSTALL_MMACTION}`.")
    # The wheel lacks the package `localizers.drn`, yet imports it.
    placeholder = types.ModuleType("mmaction.models.localizers.drn.drn")
    placeholder.DRN = None  # type: ignore[attr-defined]
    sys.modules.setdefault(placeholder.__name__, placeholder)
    with warnings.catch_warnings():
        # They warn of torch features that are deprecated, and of compiled ops that we never use.
        warnings.simplefilter("ignore")
        # Its multimodal models import internals that transformers has removed.
        import_module("mmaction.utils.dependency").WITH_MULTIMODAL = False  # type: ignore[attr-defined]
        return import_module("mmaction.models")
