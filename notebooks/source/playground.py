# %% [markdown]
"""
# Playground

Choose *Run → Run All Cells*, and play. Click a picture to add a row of your own.
"""

# %%
import elmlab
from elmlab.teaching import LiveLab, controls
from support import playground


def methods(C, L, sigma):
    """Add a line here, and it appears in both menus."""
    units = dict(n_hidden=L, weight_range=4, random_state=0)
    kernel, bags = dict(C=C, sigma=sigma), dict(n_bags=10, random_state=0)
    return {
        "ELM": elmlab.ELM(C=C, **units),
        "WELM": elmlab.WELM(C=C, **units),
        "WELM, W2": elmlab.WELM(C=C, scheme="W2", **units),
        "CCR-ELM, 1 : 4": elmlab.CCRELM(class_C={0: C, 1: 4 * C}, **units),
        "CS-ELM": elmlab.CSELM(C=C, **units),
        "parameter-free": elmlab.ParameterFreeELM(C=C, **units),
        "parameter-free, l21": elmlab.ParameterFreeELM(C=C, weighting="l21", **units),
        "BWELM": elmlab.BWELM(C=C, **units),
        "KELM": elmlab.KELM(**kernel),
        "WKELM": elmlab.WKELM(**kernel),
        "CCRKELM, 1 : 4": elmlab.CCRKELM(class_C={0: C, 1: 4 * C}, sigma=sigma),
        "CSKELM": elmlab.CSKELM(**kernel),
        "UBKELM": elmlab.UBKELM(**kernel, **bags),
        "UBKELM, majority": elmlab.UBKELM(voting="majority", **kernel, **bags),
        "FS-UBKELM": elmlab.FSUBKELM(**kernel, **bags),
        "UBRKWELM": elmlab.UBRKWELM(**kernel, **bags),
        "AutoELM": elmlab.AutoELM(random_state=0),
    }


# %%
def playground_lab(problem, left, right, shape, overlap, C, L, sigma):
    models = methods(C, L, sigma)
    pair = [(name, models[name]) for name in (left, right)]
    return playground.side_by_side(problem, pair, shape, overlap)


LiveLab(
    playground_lab,
    problem=controls.editable(playground.draw_rows),
    **playground.controls_for(methods(C=1, L=1, sigma=1), left="ELM", right="WKELM"),
    caption="Both methods learn from the same rows, and are scored on fresh rows with true labels.",
)

# %% [markdown]
"""
## Things to try

- Choose *blobs*, and then *spirals*. How many units does WELM need for each? How narrow a kernel?
- Take the overlap to its least, and the imbalance to its greatest. Does ELM still fail?
- Add label noise. Which methods chase the false rows, and at what $C$ do they start?
- Drop one minority row deep in the majority. Which method is pulled further?
- Find settings at which one method wins. Then press *fresh draw* five times. Does it still win?

One $C$ does not suit every method, so a fair contest tunes each on its own, as
[lesson 12](12_fair_comparison.ipynb) does. The [glossary](glossary.md) says which lesson explains
each method, and [lesson 00](00_start_here.ipynb) how to move and remove rows.
"""

# %% tags=["claims"]
from tools.claims import claim

noisy, clean = (playground.draw_rows("arch", 10, 1.0, noise, 0) for noise in (0.2, 0))
claim(
    "are scored on fresh rows with true labels",
    (noisy.X != clean.X).any(),
    (noisy.X_test == clean.X_test).all(),
    not set(map(tuple, noisy.X)) & set(map(tuple, noisy.X_test)),
)
