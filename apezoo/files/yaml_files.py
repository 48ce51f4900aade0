"""Reading the YAML files that users write."""

from pathlib import Path
from typing import Any

import yaml

from apezoo.errors import ConfigError, DataError
from apezoo.files.text import read_text

MAX_BYTES = 2 << 20
MAX_VALUES = 200_000


class _Loader(yaml.SafeLoader):
    def construct_document(self, node: yaml.Node) -> Any:
        # A few nested aliases can stand for billions of values.
        waiting = [node]
        for _ in range(MAX_VALUES):
            if not waiting:
                return super().construct_document(node)
            if isinstance(inner := waiting.pop(), yaml.MappingNode):
                waiting += [member for pair in inner.value for member in pair]
            elif isinstance(inner, yaml.SequenceNode):
                waiting += inner.value
            if len(waiting) > MAX_VALUES:
                break
        raise yaml.MarkedYAMLError(problem=f"it holds over {MAX_VALUES:,} values")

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
        # Text copied from a web page has no-break spaces, which YAML takes for letters.
        content = yaml.load(read_text(path).replace("\N{NO-BREAK SPACE}", " "), _Loader)
    except DataError as error:
        raise ConfigError(str(error)) from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        cure = "use spaces for tabs" if "'\\t'" in str(error.problem) else "mend it"
        raise ConfigError(f"{path}{line} is not valid YAML ({error.problem}); {cure}.") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise ConfigError(f"{path} is not readable YAML text; save it as UTF-8.") from None
    if lists_as and isinstance(content, list):
        return {lists_as: content}
    if not isinstance(content, dict):
        raise ConfigError(f"{path} is no {what}; it should hold lines of `key: value`.")
    return content
