from pkgutil import resolve_name

import pytest

import elmlab
from elmlab import teaching
from tests.release import record

POSITIONAL = "POSITIONAL_OR_KEYWORD"


def promised(kind):
    """Run a test on each name of this kind in each release, with what the release recorded."""
    cases = [
        pytest.param(name, old, id=f"{commit}-{name}")
        for commit in record.RELEASES
        for name, old in record.interface(commit)[kind].items()
    ]
    return pytest.mark.parametrize(("name", "old"), cases)


def test_every_name_is_still_exported(commit):
    modules = [elmlab, teaching, teaching.controls]
    exported = {f"{module.__name__}.{name}" for module in modules for name in module.__all__}
    parents = [module.__name__ for module in modules]
    old = {n for n in record.interface(commit)["signatures"] if n.rpartition(".")[0] in parents}
    assert len(old) >= 42 and old <= exported


@promised("signatures")
def test_every_call_still_fits_its_signature(name, old):
    new = record.parameters(resolve_name(name))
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


@promised("flags")
def test_every_command_keeps_its_flags(name, old):
    assert set(old) <= set(record.flags()[name])


def test_every_method_is_still_offered(commit):
    assert set(record.interface(commit)["methods"]) <= set(elmlab.list_methods())


@promised("stored columns")
def test_the_stored_results_only_gain_columns(name, old):
    for table, columns in old.items():
        assert set(columns) <= set(elmlab.load_results(name, table)), table
