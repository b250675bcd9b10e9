"""Code as a learner reads it: the library's own, folded, and a solution that runs when pasted."""

import ast
import inspect
import re
import sys
from collections.abc import Callable
from itertools import accumulate
from textwrap import dedent
from typing import Any

from IPython.display import display

Function = Callable[..., Any]


def show_source(*shown: Any) -> None:
    """Show the code of elmlab's classes or functions, folded, as it is installed.

    Inside each fold is a further one for each class that it inherits from, and for each function
    that they call. So a lesson names only what is public, and follows any change behind it.
    """
    for code in shown:
        inner = "".join(_fold(part, _name(part)) for part in _parts_of(code))
        summary = f"<b>The library's own code</b> for {_name(code)}"
        text = _fold(code, summary, f"It uses:\n\n{inner}" if inner else "")
        # Markdown, because each reader then highlights it in the colours of its own theme.
        display({"text/markdown": text, "text/plain": f"The code of {code.__qualname__}"}, raw=True)


def _name(code: Any) -> str:
    return f"<code>{code.__qualname__}</code>, in {code.__module__.replace('.', '/')}.py"


def _source(code: Any) -> str:
    return dedent(inspect.getsource(code))


def _fold(code: Any, summary: str, after: str = "") -> str:
    block = f"````python\n{_source(code)}````"
    return f"<details><summary>{summary}</summary>\n\n{block}\n\n{after}</details>\n\n"


def _is_part_of_a_method(code: Any) -> bool:
    """Checking the input, in models/base.py, is the same for every method, and so is left out."""
    if not (inspect.isclass(code) or inspect.isfunction(code)) or code.__name__.startswith("_"):
        return False
    return code.__module__.startswith("elmlab.") and code.__module__ != "elmlab.models.base"


def _parts_of(code: Any) -> list[Any]:
    """Return elmlab's classes that `code` inherits from, what they call, and what that calls."""
    parts = [code, *filter(_is_part_of_a_method, getattr(code, "__mro__", [])[1:])]
    for part in parts:  # the list grows as it is read
        for node in ast.walk(ast.parse(_source(part))):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                called = vars(inspect.getmodule(part)).get(node.func.id)
                if _is_part_of_a_method(called) and called not in parts:
                    parts.append(called)
    return parts[1:]


def standalone_source(function: Function, name: str) -> str:
    """Return a function's source under a new name, after all that it needs from its module."""
    needs = _needs(function, {})
    own = [inspect.getsource(v) for v in needs.values() if _is_beside(v, function)]
    lines = [_binding(word, v) for word, v in needs.items() if not _is_beside(v, function)]
    lines.sort(key=lambda line: (not line.startswith("import"), not line.startswith("from"), line))
    blocks = ["".join(lines), *own, _source(function)]
    source = "\n\n".join(filter(None, blocks))
    return re.sub(rf"(?<![\w.]){re.escape(function.__name__)}\b", name, source)


def _needs(function: Function, found: dict[str, Any]) -> dict[str, Any]:
    """Add to `found` the global names that the function uses, and that those it calls use."""
    nodes = list(ast.walk(ast.parse(_source(function))))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)} | {function.__name__}
    local |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    for word in sorted({node.id for node in names} & function.__globals__.keys() - local):
        if word not in found:
            found[word] = function.__globals__[word]
            if _is_beside(found[word], function):
                _needs(found[word], found)
    return found


def _is_beside(value: Any, function: Function) -> bool:
    return inspect.isfunction(value) and value.__module__ == function.__module__


def _binding(word: str, value: Any) -> str:
    """Return the line that gives `word` its value: an import, or a constant."""
    if inspect.ismodule(value):
        return (
            f"import {word}\n" if word == value.__name__ else f"import {value.__name__} as {word}\n"
        )
    if not callable(value) or not hasattr(value, "__module__"):
        return f"{word} = {value!r}\n"
    # The outermost package that offers it is its public home, as `elmlab` is for `ELM`.
    packages = accumulate(value.__module__.split("."), "{}.{}".format)
    homes = (path for path in packages if getattr(sys.modules[path], word, None) is value)
    return f"from {next(homes, value.__module__)} import {word}\n"
