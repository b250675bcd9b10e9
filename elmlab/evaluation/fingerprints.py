"""Short hashes of data and code, by which a study knows that its saved scores still hold."""

import re
import sys
from collections.abc import Mapping
from copyreg import dispatch_table
from dis import get_instructions
from functools import cached_property, partial
from hashlib import sha256
from operator import methodcaller
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from elmlab.evaluation.folds import Rows
from elmlab.evaluation.store import PACKAGES

# Code that uses these names can depend on something that is not in the program, such as a file.
OUTSIDE = re.compile(
    r"open|load\w*|read\w*|\w*fromtxt|environ|getenv|eval|exec|globals|IMPORT_NAME"
)


def data_fingerprint(rows: Rows) -> str:
    table = pd.DataFrame(rows.X)
    cells = [pd.util.hash_pandas_object(part, index=False) for part in (table, pd.Series(rows.y))]
    return fingerprint([list(map(str, table.dtypes)), *(part.tolist() for part in cells)])


def fingerprint(value: Any) -> str:
    return sha256(repr(_contents(value)).encode()).hexdigest()[:16]


def _contents(value: Any) -> Any:
    """Return a value's arguments and own code. Saved folders hold its hash, so it cannot change."""
    if isinstance(value, type):
        library = value.__module__.partition(".")[0] in {*PACKAGES, "sklearn", "imblearn"}
        own = {k: v for k, v in vars(value).items() if k[:2] != "__" or callable(v)}
        own.pop("_abc_impl", None)
        return value.__name__ if library or value is object else _contents([own, value.__bases__])
    if isinstance(value, FunctionType):
        return _contents([value.__code__, value.__defaults__, value.__kwdefaults__])
    if isinstance(value, CodeType):
        return _contents([value.co_code, value.co_consts, value.co_names])
    if isinstance(value, partial):
        return _contents([value.func, value.args, value.keywords])
    if hasattr(value, "get_params"):
        return _contents([type(value), value.get_params(deep=False)])
    if isinstance(value, Mapping):
        return [(key, _contents(item)) for key, item in value.items()]
    if isinstance(value, list | tuple | np.ndarray):
        return [_contents(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


class DeepFingerprint:
    """A hash of a value and of all that it reaches: closures, globals, helpers and base classes.

    An installed library counts by its version. `complete` is False if something could not be seen.
    A pickle would not serve: it names a class without its code, which is what a researcher edits.
    """

    def __init__(self, value: Any) -> None:
        self.complete = True
        self._seen: dict[int, tuple[int, Any]] = {}  # holding each value keeps its id unique
        self.hash = sha256(repr(self._describe(value)).encode()).hexdigest()[:16]

    def _describe(self, value: Any) -> Any:
        if isinstance(value, str | bytes | int | float | np.generic | None):
            return value
        if isinstance(value, tuple):
            return list(map(self._describe, value))
        if isinstance(value, set | frozenset):
            return sorted(repr(self._describe(item)) for item in sorted(value, key=repr))
        if id(value) not in self._seen:
            self._seen[id(value)] = len(self._seen), value
            return self._describe(tuple(self._parts(value)))
        return self._seen[id(value)][0]

    def _parts(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            self.complete &= bool(_library(value.__name__))
            return _library(value.__name__)
        if isinstance(value, type):
            # A class made by `exec` can claim a library's module, and not be in it.
            home = sys.modules.get(str(vars(value).get("__module__")))
            is_there = home is None or getattr(home, value.__name__, None) is value
            if is_there and (library := _library(value.__module__)):
                return [value.__name__, library]
            return [*(item for item in vars(value).items() if _own(*item)), *value.__bases__]
        if isinstance(value, FunctionType):
            if library := _library(value.__globals__.get("__name__", "")):
                return [value.__qualname__, library, getattr(value, "__wrapped__", None)]
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            code = self._code(value.__code__, value.__globals__)
            return [*code, *cells, value.__defaults__, value.__kwdefaults__]
        if isinstance(value, property | cached_property):
            return [value.fget if isinstance(value, property) else value.func]
        if hasattr(value, "__wrapped__"):  # a static method, a class method or a cached function
            return [value.__wrapped__]
        if type(value) in (list, dict):
            return value.items() if isinstance(value, dict) else value
        try:
            reduce = dispatch_table.get(type(value), methodcaller("__reduce_ex__", 2))
            state: Any = reduce(value)  # what a pickle would hold
        except Exception:  # any class can refuse, in its own way
            self.complete = False
            return [type(value)]
        if isinstance(state, str):
            return [state]
        return [*state[:3], *(tuple(items or ()) for items in state[3:5])]

    def _code(self, code: CodeType, names: dict[str, Any]) -> list[Any]:
        """Return a function's instructions and constants, and the globals that it reads."""
        steps = list(get_instructions(code))
        if not names.get("__name__", "").startswith("elmlab."):
            words = [*code.co_names, *(step.opname for step in steps)]
            self.complete &= not any(map(OUTSIDE.fullmatch, words))
        used: list[Any] = []
        for step in steps:
            if step.opname == "LOAD_GLOBAL":
                used.append(names.get(step.argval))
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and used and _is_own_module(used[-1]):
                used[-1] = getattr(used[-1], step.argval, used[-1])  # as in helpers.weights
        inner = [
            tuple(self._code(c, names)) if isinstance(c, CodeType) else c for c in code.co_consts
        ]
        return [code.co_code, code.co_names, *inner, *used]


def _own(name: str, value: Any) -> bool:
    """Whether a member of a class or a module is its author's, and not Python's bookkeeping."""
    return name != "_abc_impl" and (name[:2] != "__" or isinstance(value, FunctionType))


def _is_own_module(value: Any) -> bool:
    return isinstance(value, ModuleType) and not _library(value.__name__)


def _library(module: str) -> tuple[str, ...]:
    """Return the name and version of an installed library, or nothing for other code."""
    name = module.partition(".")[0]
    package = sys.modules.get(name)
    installed = re.search("(site|dist)-packages", getattr(package, "__file__", None) or "")
    if name != "elmlab" and (installed or name in sys.stdlib_module_names):
        return module, str(getattr(package, "__version__", ""))
    return ()
