import json
from pathlib import Path
from pkgutil import resolve_name

import pytest

import elmlab
from elmlab import teaching
from tests.release import record

OLD = json.loads((Path(__file__).parent / "samples" / "interface.json").read_bytes())
POSITIONAL = "POSITIONAL_OR_KEYWORD"


def test_every_name_is_still_exported():
    exported = {f"{m.__name__}.{name}" for m in (elmlab, teaching) for name in m.__all__}
    old = {name for name in OLD["signatures"] if name.rpartition(".")[0] not in OLD["signatures"]}
    assert len(old) == 42 and old <= exported


@pytest.mark.parametrize("name", OLD["signatures"])
def test_every_call_still_fits_its_signature(name):
    old, new = OLD["signatures"][name], record.parameters(resolve_name(name))
    in_order = [[each for each, kind, _ in both if kind == POSITIONAL] for both in (old, new)]
    assert in_order[1][: len(in_order[0])] == in_order[0]
    defaults = {each: default for each, kind, default in new if not kind.startswith("VAR")}
    for each, kind, default in old:
        if kind.startswith("VAR"):
            assert kind in [kind for _, kind, _ in new]
        else:
            now = defaults.pop(each)
            assert default in (None, now), f"the default of {each} has changed"
    assert None not in defaults.values(), "a new argument needs a default"


@pytest.mark.parametrize("command", OLD["flags"])
def test_every_command_keeps_its_flags(command):
    assert set(OLD["flags"][command]) <= set(record.flags()[command])


def test_every_method_is_still_offered():
    assert set(OLD["methods"]) <= set(elmlab.list_methods())


@pytest.mark.parametrize("name", OLD["stored columns"])
def test_the_stored_results_only_gain_columns(name):
    for table, columns in OLD["stored columns"][name].items():
        assert set(columns) <= set(elmlab.load_results(name, table)), table
