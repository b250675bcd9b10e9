"""Text for a notebook to show. It sets no text colour, so it can be read in any theme."""

import ast
import inspect
import re
from html import escape
from textwrap import dedent
from typing import Any

from IPython.display import display

RIGHT, WRONG, NEUTRAL = "#009E73", "#D55E00", "#888888"


def as_html(text: str) -> str:
    """Return text as it is written, except that `this` becomes code."""
    html = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text, quote=False))
    # MathJax looks for a formula only within one element, so "$5 to $9" stays as it is.
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html)


def as_block(code: str) -> str:
    style = "white-space: pre-wrap; word-break: normal; overflow-wrap: anywhere; line-height: 1.35"
    return f'<pre style="{style}">{escape(code)}</pre>'


def boxed(html: str, colour: str) -> str:
    style = f"border-left: 4px solid {colour}; padding: 0.3em 0.8em; margin: 0.3em 0"
    return f'<div style="{style}">{html}</div>'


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
