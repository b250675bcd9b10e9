# %% [markdown]
"""
# Playground

Choose *Run → Run All Cells*, and play. Click a picture to add a row of your own.
"""

# %%
from elmlab.teaching import LiveLab, controls
from support import playground


def playground_lab(problem, left, right, shape, overlap, C, L, sigma):
    models = playground.methods(C, L, sigma)
    fits = [(name, models[name].fit(problem.X, problem.y)) for name in (left, right)]
    return playground.side_by_side(problem, fits, shape, overlap)


LiveLab(
    playground_lab,
    problem=controls.editable(playground.draw_rows),
    **playground.make_controls(left="ELM", right="WKELM"),
    caption="Both methods learn from the same rows, and are scored on fresh rows with true labels.",
)

# %% [markdown]
r"""
## Things to try

- Choose *blobs*, and then *spirals*. How many units does WELM need for each? How narrow a kernel?
- Take the overlap to its least, and the imbalance to its greatest. Does ELM still fail?
- Add label noise. Which methods chase the false rows, and at what $C$ do they start?
- Drop one minority row deep in the majority. Which method is pulled further?
- Find settings at which one method wins. Then press *fresh draw* five times. Does it still win?

$L$ is for the methods with random units, and $\sigma$ for those with a kernel, which have a K in
their name. AutoELM ignores $C$, $L$ and $\sigma$. One $C$ does not suit every method, so a fair
contest tunes each on its own, as [lesson 12](12_fair_comparison.ipynb) does. The
[glossary](glossary.md) says which lesson explains each method.

To put a method of your own in the menus, add a line to `methods` in `support/playground.py`, and
restart the kernel.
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
