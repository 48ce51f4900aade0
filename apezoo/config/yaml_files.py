"""Reading the YAML files that users write."""

from pathlib import Path
from typing import Any

import yaml

from apezoo.errors import ConfigError

MAX_BYTES = 2 << 20


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML lets a repeated key silently replace the first.
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"'{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path, what: str, lists_as: str = "") -> dict[str, Any]:
    """The mapping in a YAML file; `what` names the file's role in messages.

    With `lists_as`, a file that is one list is read as that key's value.
    """
    if not path.is_file():
        raise ConfigError(f"There is no {what} file {path}; check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise ConfigError(f"{path} is over {MAX_BYTES >> 20} MB, too large for a {what}.")
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        raise ConfigError(f"{path}{line} is not valid YAML ({error.problem}); mend it.") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise ConfigError(f"{path} is not readable YAML text; save it as UTF-8.") from None
    if lists_as and isinstance(content, list):
        return {lists_as: content}
    if not isinstance(content, dict):
        raise ConfigError(f"{path} is no {what}; it should hold lines of `key: value`.")
    return content
