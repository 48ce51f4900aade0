import sys
from functools import cache

import pytest

from apezoo.registry import discovery


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a distribution with one entry point on the path, as pip would."""
    monkeypatch.setattr(discovery, "catalogue", cache(discovery.catalogue.__wrapped__))

    def add(name, code=None):
        module = name.replace("-", "_")
        (info := tmp_path / "site" / f"{module}-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[apezoo]\nplugin = {module}\n")
        if code is not None:
            (info.parent / f"{module}.py").write_text(code)
        sys.modules.pop(module, None)
        monkeypatch.syspath_prepend(info.parent)
        discovery.catalogue.cache_clear()
        return info

    return add
