"""Re-exporting names without importing them, so that asking for one costs no others' libraries."""

import ast
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def lazy_names(module: str, file: str) -> tuple[Callable[[str], Any], list[str]]:
    """`__getattr__` and `__all__` for the names that a module imports under TYPE_CHECKING."""
    homes = {
        alias.name: line.module
        for block in ast.parse(Path(file).read_bytes()).body
        if isinstance(block, ast.If)
        for line in block.body
        if isinstance(line, ast.ImportFrom) and line.module
        for alias in line.names
    }

    def attribute(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module '{module}' has no attribute '{name}'")
        return getattr(import_module(homes[name]), name)

    return attribute, sorted(homes)
