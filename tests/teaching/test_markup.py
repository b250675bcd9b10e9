import inspect

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from elmlab import WELM
from elmlab.core.ridge import solve_plain, solve_ridge
from elmlab.teaching import show_source
from elmlab.teaching.markup import as_html


def test_a_models_source_is_folded_with_its_base_class_and_its_solver():
    InteractiveShell.instance()
    with capture_output() as captured:
        show_source(WELM)
    (text,) = [output.data["text/markdown"] for output in captured.outputs]
    assert text.startswith("<details><summary>")
    for code in WELM, WELM.__base__, solve_ridge, solve_plain:
        assert text.count(f"````python\n{inspect.getsource(code)}````") == 1
    assert "class BaseEstimator" not in text
    assert inspect.getfile(WELM) not in text


def test_text_is_neither_html_nor_a_formula():
    assert as_html("<b> $5 `x`") == "&lt;b&gt; <span>$</span>5 <code>x</code>"
