# %% [markdown]
"""
# 04 · CCR-ELM: a cost for each class

**The question.** WELM fixes the ratio of the two costs at the ratio of the class sizes. What if
you want some other trade between the two recalls?

In this lesson you set each class's cost yourself, and map G-mean over both. You also learn to test
a printed formula, because the one in Li's paper does not do what it says.
"""

# %%
import numpy as np

from elmlab import CCRELM, ELM, WELM
from elmlab.teaching import (
    LiveLab,
    Picture,
    Scene,
    boundary_panel,
    controls,
    draw_problem,
    held_out_scores,
    show_source,
)
from support import lesson04 as lesson

problem = draw_problem(seed=0)
X, y = problem.X, problem.y
shared = dict(n_hidden=50, weight_range=4, random_state=0)

Picture(
    lesson.draw_trade,
    problem=problem,
    elm=ELM(C=2**8, **shared).fit(X, y),
    welm=WELM(C=2**8, **shared).fit(X, y),
    size=(8.4, 3.1),
    caption="ELM and WELM are just two points on a whole curve of possible trades.",
)

# %% [markdown]
r"""
## Two costs

**Class-specific cost regulation**, or CCR-ELM, gives the minority a cost $C_+$ and the majority a
cost $C_-$, and leaves both to you. Write $H_+$ and $T_+$ for the minority's rows of $H$ and $T$,
and $H_-$ and $T_-$ for the majority's. The objective is

$$\tfrac12 \lVert \beta \rVert^2
+ \tfrac{C_+}{2} \lVert H_+\beta - T_+ \rVert^2
+ \tfrac{C_-}{2} \lVert H_-\beta - T_- \rVert^2 .$$

This is lesson 03's problem, with $c_i = C_+$ or $C_-$. Each class adds a term to the gradient,
as the one error term did in lesson 02. Setting it to zero gives

$$\beta = \left(I + C_+ H_+^\top H_+ + C_- H_-^\top H_-\right)^{-1}
\left(C_+ H_+^\top T_+ + C_- H_-^\top T_-\right).$$

What matters most is the **cost ratio**, $C_+ / C_-$. Equal costs give ELM,
and a ratio of $N_- / N_+$ gives WELM, where $N_-$ and $N_+$ are the sizes of the classes. In the
library, `class_C` maps each label to its cost.
"""

# %%
C_minus, C_plus = 32, 320
model = CCRELM(class_C={0: C_minus, 1: C_plus}, **shared).fit(X, y)

H, T = model.hidden(X), np.where(y == 1, 1.0, -1.0)
H_plus, T_plus, H_minus, T_minus = H[y == 1], T[y == 1], H[y == 0], T[y == 0]
exact = np.linalg.solve(
    np.eye(50) + C_plus * H_plus.T @ H_plus + C_minus * H_minus.T @ H_minus,
    C_plus * H_plus.T @ T_plus + C_minus * H_minus.T @ T_minus,
)
print("The same as the library's:", np.allclose(exact, model.beta_[:, 0]))

# %%
show_source(CCRELM)

# %% [markdown]
r"""
## The formula in print

Li's paper states the same objective, and then gives a different solution:

$$\beta = \left(\frac{I}{C_+} + \frac{I}{C_-} + H^\top H\right)^{-1} H^\top T .$$

Which is right? You need not take anyone's word. The true minimiser has the lowest objective, and
the gradient there is zero. Both take a line to check.
"""

# %%
printed = np.linalg.solve(np.eye(50) / C_plus + np.eye(50) / C_minus + H.T @ H, H.T @ T)
costs = np.where(y == 1, C_plus, C_minus)

for name, beta in {"exact": exact, "printed": printed}.items():
    errors = H @ beta - T
    objective = (beta @ beta + costs @ errors**2) / 2
    gradient = beta + H.T @ (costs * errors)
    is_flat = np.allclose(gradient, 0, atol=1e-5)
    print(f"{name:>8}: objective {objective:6.0f}, gradient is zero: {is_flat}")

# %% [markdown]
"""
The printed formula does not minimise the objective. Now that you know, you can see why: nothing
in it says which rows are the minority's. The library keeps it as `solution="printed"`, so that we
can see what it does.

## Lab: two costs, two formulas

**Predict.** Raise the minority's cost far above the majority's. What happens to each boundary?
Then swap the two costs.
"""


# %%
def ccr_lab(problem, C_minus, C_plus, L):
    settings = dict(class_C={0: C_minus, 1: C_plus}, n_hidden=L, weight_range=4, random_state=0)
    exact = CCRELM(solution="exact", **settings).fit(problem.X, problem.y)
    printed = CCRELM(solution="printed", **settings).fit(problem.X, problem.y)
    return Scene(
        boundary_panel(problem, exact, "exact"), boundary_panel(problem, printed, "printed")
    )


two_costs = LiveLab(
    ccr_lab,
    problem=controls.editable(problem),
    C_minus=controls.C_slider(5, "majority C₋"),
    C_plus=controls.C_slider(8, "minority C₊"),
    L=controls.L_slider(),
    caption="The exact solution knows which cost belongs to which class. "
    "The printed one does not: swap the costs, and it stays as it is.",
)
two_costs

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

The exact boundary closes in on the majority as $C_+$ rises. Leave $C_-$ at $2^5$, and set $C_+$ to
$2^5$, then $2^8$, then $2^{12}$. Its G-mean is 0.64, then 0.86, then 0.81: there is such a thing as
too much. The means over 20 draws are 0.58, 0.86 and 0.78.

Meanwhile the printed boundary hardly moves, and its G-mean stays at 0.64. Point at a row of each
class, and you find that they cost the same. The formula's two terms in $I$ simply add, so it is
plain ELM with another $C$, which the smaller cost decides. It does move if you lower that one.
Swapping the costs does not change it at all.

</details>
"""

# %% tags=["claims"]
from tools.claims import claim, mean_gmean

claim(
    "The printed formula does not minimise the objective",
    printed @ printed + costs @ (H @ printed - T) ** 2
    > exact @ exact + costs @ (H @ exact - T) ** 2,
)


def on_screen(exponent):
    return [panel.scores.gmean for panel in ccr_lab(problem, 32, 2.0**exponent, 50).panels]


claim("Its G-mean is 0.64, then 0.86, then 0.81", *(on_screen(e)[0] for e in (5, 8, 12)))
means = [mean_gmean(CCRELM, class_C={0: 32, 1: 2**e}) for e in (5, 8, 12)]
claim("The means over 20 draws are 0.58, 0.86 and 0.78", 20, *means)
for exponent in (5, 6, 8, 12, 30):
    claim("its G-mean stays at 0.64", on_screen(exponent)[1])
claim("they cost the same", np.ptp(two_costs.scene.panels[1].facts["cost"]) == 0)
claim("It does move if you lower that one", on_screen(-5)[1] < 0.1)
swapped = CCRELM(class_C={0: C_plus, 1: C_minus}, solution="printed", **shared).fit(X, y)
claim("Swapping the costs does not change it at all", np.allclose(swapped.beta_[:, 0], printed))
as_elm = ELM(C=1 / (1 / C_plus + 1 / C_minus), **shared).fit(X, y)
claim("it is plain ELM with another", np.allclose(as_elm.beta_[:, 0], printed))

# %% [markdown]
"""
## The whole map

Two costs can be mapped. Each square below is one fit, shaded by its test G-mean.
"""

# %%
exponents = np.arange(-4, 17, 2)


def gmean_at(minus, plus, solution):
    model = CCRELM(class_C={0: 2.0**minus, 1: 2.0**plus}, solution=solution, **shared)
    return problem.scores(model.fit(X, y)).gmean


maps = {
    solution: np.array([[gmean_at(m, p, solution) for m in exponents] for p in exponents])
    for solution in ["exact", "printed"]
}
Picture(
    lesson.draw_maps,
    exponents=exponents,
    maps=maps,
    caption="The exact solution has a band of high G-mean near WELM's ratio. The printed one has none.",
)

# %% [markdown]
"""
Moving along the band scales both costs, which acts like $C$. Moving across it changes their
ratio, which acts like the threshold. The band lies about where WELM would have put us with no
search. So for G-mean, the second cost buys little, and it multiplies the fits that you must try.
It earns its keep when you *know* that a miss is, say, fifty times worse than a false alarm.

## Real data

`yeast4` has about 28 majority rows for each minority row.
"""


# %%
def ccr(ratio, solution="exact"):
    return CCRELM(class_C={"negative": 1, "positive": ratio}, solution=solution, random_state=0)


yeast = held_out_scores(
    "yeast4",
    {
        "ELM": ELM(random_state=0),
        "WELM": WELM(random_state=0),
        **{f"CCR-ELM, ratio {ratio}": ccr(ratio) for ratio in [4, 28, 200]},
        "printed, ratio 28": ccr(28, "printed"),
    },
)
yeast

# %% [markdown]
"""
As the ratio rises, minority recall rises and precision falls. The printed formula finds none of the
minority. It is an ELM whose $C$ is about one, where the first line's is $2^8$.

## Exercises

**1. Write it.** Write CCR-ELM's objective. `T` is $+1$ for a minority row and $-1$ for a majority row.
"""


# %%
def ccr_objective(beta, H, T, C_plus, C_minus):
    return ...


lesson.ccr_objective.check(ccr_objective)

# %% [markdown]
"""
**2. By hand.** The printed formula is plain ELM in disguise. Compare it with lesson 02's. With
$C_+ = 12$ and $C_- = 4$, which $C$ does it amount to?
"""

# %%
disguised_C = ...

lesson.disguised_C.check(disguised_C)

# %% [markdown]
"""
**3. Reach a goal.** A screening test must miss almost nobody. In the lab, give the exact solution a
minority recall of at least $0.95$, while its majority recall stays at $0.75$ or above.
"""

# %%
lesson.screening.check(two_costs)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
"""
## What to remember

- CCR-ELM is the weighted solve, with the class costs left to you.
- Their ratio sets the trade between the recalls, and their size sets the smoothness.
- Check a closed form against its objective: the gradient must be zero there.

## Sources

- Xiao, Zhang, Li, Zhang and Yang, "Class-Specific Cost Regulation Extreme Learning Machine for
  Imbalanced Classification", *Neurocomputing*, 2017.
- The objective is Li's equation (2-9), and the printed solution is (2-10) and (2-11).

Next: [05 · CS-ELM](05_cs_elm.ipynb)
"""

# %% tags=["claims"]
from elmlab import load_dataset

band_at = exponents[maps["exact"].argmax(axis=0)] - exponents
claim(
    "The band lies about where WELM would have put us",
    abs(np.median(band_at) - np.log2(10)) < 1.5,
)
claim("The printed one has none", maps["printed"].max() < maps["exact"].max() - 0.1)
claim(
    "the second cost buys little",
    maps["exact"].max() < problem.scores(WELM(**shared).fit(X, y)).gmean + 0.02,
)
sizes = load_dataset("yeast4")[1].value_counts()
claim("about 28 majority rows", sizes.max() / sizes.min())
rising = yeast.filter(like="CCR-ELM", axis=0)
claim(
    "minority recall rises and precision falls",
    rising["minority recall"].is_monotonic_increasing,
    rising["precision"].is_monotonic_decreasing,
)
claim("finds none of the minority", yeast.loc["printed, ratio 28", "minority recall"] == 0)
