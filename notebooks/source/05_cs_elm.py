# %% [markdown]
"""
# 05 · CS-ELM: a new name for a method you know

**The question.** CCR-ELM has two costs to search for. Can the class sizes set them, so that only
one is left?

They can, and the result has its own name and its own paper. In this short lesson you prove that
you have met it already. Seeing through a new notation is a skill worth having.
"""

# %%
import numpy as np

from elmlab import CSELM, ELM, WELM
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
from support import lesson05 as lesson

problem = draw_problem(seed=0)
X, y = problem.X, problem.y

Picture(
    lesson.draw_search,
    size=(8.4, 3),
    caption="CCR-ELM must search a whole square of costs. Fixing their ratio leaves one line of it.",
)

# %% [markdown]
r"""
## Each class pays the other's share

There are $N_+$ minority rows and $N_-$ majority rows, and $N$ in all. The **class-specific ELM**,
or CS-ELM, is CCR-ELM with

$$C_+ = C\,\frac{N_-}{N}, \qquad C_- = C\,\frac{N_+}{N}.$$

Each class's cost is $C$ times the *other* class's share of the rows. The method is defined for two
classes only. Here it is, by lesson 04's formula.
"""

# %%
C = 2**4
cselm = CSELM(n_hidden=50, C=C, weight_range=4, random_state=0).fit(X, y)

N_minus, N_plus = np.bincount(y)
N = N_minus + N_plus
C_plus, C_minus = C * N_minus / N, C * N_plus / N
H_plus, H_minus = cselm.hidden(X[y == 1]), cselm.hidden(X[y == 0])
beta = np.linalg.solve(
    np.eye(50) + C_plus * H_plus.T @ H_plus + C_minus * H_minus.T @ H_minus,
    C_plus * H_plus.sum(axis=0) - C_minus * H_minus.sum(axis=0),  # the targets are all +1 or all −1
)
print("The same as the library's:", np.allclose(beta, cselm.beta_[:, 0]))

# %%
show_source(CSELM)

# %% [markdown]
r"""
## Look again

Multiply the top and bottom of $C_+$ by $N_+$, and those of $C_-$ by $N_-$:

$$C_+ = \frac{C\,N_+ N_- / N}{N_+}, \qquad C_- = \frac{C\,N_+ N_- / N}{N_-}.$$

Both have the same top, divided by the size of the row's own class. That is WELM's scheme W1, with

$$C_\text{WELM} = C\,\frac{N_+ N_-}{N}.$$

The costs are equal row by row, so the solutions must be too. A derivation can hide a slip, so we
check it.
"""

# %%
factor = N_plus * N_minus / N
welm = WELM(n_hidden=50, C=C * factor, weight_range=4, random_state=0).fit(X, y)

print(f"WELM's C is {factor:.1f} times CS-ELM's.")
print("The same β:", np.allclose(welm.beta_, cselm.beta_))

# %% [markdown]
"""
## Lab: find the difference

**Predict.** At the same $C$, which of CS-ELM and WELM has the smoother boundary? Then tick the box
that gives WELM the matching $C$. Can any setting, or any rows that you add, tell the two apart?
"""


# %%
def cs_lab(problem, C, L, matched):
    X, y = problem.X, problem.y
    shared = dict(n_hidden=L, weight_range=4, random_state=0)
    factor = np.bincount(y).prod() / len(y) if matched else 1
    cselm = CSELM(C=C, **shared).fit(X, y)
    welm = WELM(C=C * factor, **shared).fit(X, y)
    name = f"WELM at {factor:.1f} C" if matched else "WELM at C"
    return Scene(boundary_panel(problem, cselm, "CS-ELM"), boundary_panel(problem, welm, name))


LiveLab(
    cs_lab,
    problem=controls.editable(problem),
    C=controls.C_slider(0),
    L=controls.L_slider(),
    matched=controls.switch("give WELM the matching C"),
    caption="At the same C, the two methods' rows have different costs. "
    "At the matching C, they are one model.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

At the same $C$, WELM is the smoother, because each of its costs is 27.3 times lower. At the starting
settings it underfits, with a G-mean of 0.73 against CS-ELM's 0.86. Towards the far right the
penalty counts for little in either, and both end at 0.81.

With the matching $C$, the two pictures never differ. New rows change the factor, but not the proof.
Point at any row, and it has the same cost in both.

</details>
"""

# %% [markdown]
"""
## Then why do their published scores differ?

In Li's table, CS-ELM averages 0.853 and WELM 0.846. One reason is enough to open a gap of that
kind. Both are tuned over the same list of values of $C$, and that list covers different stretches
of the one curve.
"""

# %%
exponents = np.arange(-10, 11, 2)  # Li's values of C
shared = dict(n_hidden=50, weight_range=4, random_state=0)

Picture(
    lesson.draw_one_curve,
    exponents=exponents,
    factor=factor,
    welm=[problem.scores(WELM(C=2.0**e, **shared).fit(X, y)).gmean for e in exponents],
    cselm=[problem.scores(CSELM(C=2.0**e, **shared).fit(X, y)).gmean for e in exponents],
    size=(8.4, 3),
    caption="The two methods' scores lie on one curve. The same list of C samples it in other places.",
)

# %% [markdown]
"""
If the best cost lies beyond the end of WELM's stretch, CS-ELM wins, and the credit belongs to the
list. Different random units and different splits add gaps of their own.

## Real data

In cross-validation, the class sizes are those of the training folds: four fifths of `yeast4`'s 51
and 1,433 rows.
"""

# %%
yeast_factor = 0.8 * 51 * 1433 / (51 + 1433)
yeast = held_out_scores(
    "yeast4",
    {
        "ELM": ELM(random_state=0),
        "CS-ELM": CSELM(C=2**8, random_state=0),
        "WELM, the same C": WELM(C=2**8, random_state=0),
        "WELM, the matching C": WELM(C=2**8 * yeast_factor, random_state=0),
    },
)
yeast

# %% [markdown]
"""
CS-ELM and WELM at the matching $C$ score the same.

## Exercises

**1. Write it.** Write CS-ELM's cost for each row. The labels are 0 and 1, and either may be the minority.
"""


# %%
def cs_costs(y, C):
    return ...


lesson.cs_costs.check(cs_costs)

# %% [markdown]
"""
**2. By hand.** Go the other way. On 20 minority rows and 80 majority rows, someone has tuned WELM,
and found $C = 64$. Which $C$ makes CS-ELM the same model?
"""

# %%
matching_C = ...

lesson.matching_C.check(matching_C)

# %% [markdown]
r"""
**3. Run an experiment.** Make CS-ELM win. Fit `CSELM` and `WELM` to `X` and `y`, with the settings
in `shared`, for each $C$ of a list. Do as the papers do, and report each method's best test G-mean,
from `problem.scores`. Measure CS-ELM's lead twice: with the list $2^{-10}, 2^{-8}, \dots, 2^0$, and
with Li's whole list, which goes on to $2^{10}$. What earned the first lead: the `"method"`, the
`"list"` or the `"units"`?
"""

# %%
two_leads = [..., ...]  # CS-ELM's best minus WELM's best: the short list, and the long one
conclusion = ...

lesson.two_leads.check(two_leads, conclusion)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
r"""
## What to remember

- CS-ELM is WELM with $C\,N_+N_-/N$ in place of $C$.
- To compare two methods, write down what each row costs in each.
- A gap between two scores can come from the settings that were tried.

## Sources

- Raghuwanshi and Shukla, "Class-Specific Extreme Learning Machine for Handling Binary Class
  Imbalance Problem", *Neural Networks*, 2018.
- Li's section 2.5 says that CS-ELM needs no weights. As shown here, it has WELM's.

Next: [06 · Parameter-free ELM](06_parameter_free.ipynb)
"""

# %% tags=["claims"]
from elmlab import load_dataset, load_published
from elmlab.teaching import Problem
from tools.claims import claim

claim("each of its costs is 27.3 times lower", factor)
start, end = (cs_lab(problem, C, 50, False).panels[::-1] for C in (1, 2**30))
claim("a G-mean of 0.73 against CS-ELM's 0.86", *(panel.scores.gmean for panel in start))
for panel in end:
    claim("both end at 0.81", panel.scores.gmean)
edited = Problem(np.vstack([X, [0, -0.8]]), np.r_[y, 1], problem.X_test, problem.y_test)
for rows, C, L in [(problem, 2**-5, 2), (problem, 2**30, 200), (edited, 2**8, 50)]:
    left, right = cs_lab(rows, C, L, True).panels
    claim("the two pictures never differ", left.scores == right.scores)
    claim("it has the same cost in both", np.allclose(left.facts["cost"], right.facts["cost"]))
printed = load_published("li-2020-table-2")
claim("CS-ELM averages 0.853 and WELM 0.846", printed["CSELM"].mean(), printed["WELM"].mean())
claim("51 and 1,433 rows", *sorted(load_dataset("yeast4")[1].value_counts()))
claim("score the same", yeast.loc["CS-ELM"].equals(yeast.loc["WELM, the matching C"]))
