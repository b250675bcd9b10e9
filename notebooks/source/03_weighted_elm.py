# %% [markdown]
"""
# 03 · Weighted ELM: give each class an equal say

**The question.** ELM neglects the minority because the majority has more rows to be wrong about.
What if a rare row's error cost more?

In this lesson you derive least squares with a cost for each row. It is the one solver behind every
method in the course. You also meet a cheaper trick that does nearly as well.
"""

# %%
import numpy as np

from elmlab import ELM, WELM, class_densities, make_imbalanced
from elmlab.teaching import (
    LiveLab,
    Picture,
    Scene,
    boundary_panel,
    controls,
    draw_problem,
    draw_scene,
    held_out_scores,
    show_source,
)
from support import lesson03 as lesson

problem = draw_problem(seed=0)
X, y = problem.X, problem.y
elm = ELM(n_hidden=50, C=2**8, weight_range=4, random_state=0).fit(X, y)

Picture(
    draw_scene,
    scene=Scene(lesson.outputs_panel(problem, elm, threshold=0)),
    size=(8.4, 2.9),
    caption="ELM does tell the classes apart, but the majority drags many minority outputs below zero.",
)

# %% [markdown]
r"""
## A cost for each row

Let row $i$ have its own cost $c_i$. With $h(x_i)$ for row $i$ of $H$, we minimise

$$\tfrac12 \lVert \beta \rVert^2 + \tfrac12 \sum_i c_i \big(h(x_i)\beta - t_i\big)^2 .$$

This needs no new solver. Move the cost inside the square, where it becomes a square root:
$c_i (h(x_i)\beta - t_i)^2 = (\sqrt{c_i}\,h(x_i)\beta - \sqrt{c_i}\,t_i)^2$. So multiply row $i$ of
both $H$ and $T$ by $\sqrt{c_i}$, and call the results $A$ and $B$. What is left is lesson 02's
problem with $C = 1$:

$$\beta = (I + A^\top A)^{-1} A^\top B .$$

Plain ELM is the case $c_i = C$. The **weighted ELM**, or WELM, divides by the size of the row's
class. If row $i$ has the label $y_i$, and that class has $N_{y_i}$ rows, then

$$c_i = \frac{C}{N_{y_i}}.$$

Every class's costs then add up to $C$, however many rows it has. We write this cost
$C / N_c$ for short, with $N_c$ for the size of a class. It is **scheme W1**. A second
scheme, **W2**, goes further: it multiplies the cost by $0.618$ in any class of more than average
size. Its authors took the number from the golden ratio, and nothing in the mathematics requires it.
"""


# %%
def ridge(H, T, costs):
    roots = np.sqrt(costs)
    A, B = roots[:, None] * H, roots * T
    return np.linalg.solve(np.eye(H.shape[1]) + A.T @ A, A.T @ B)


C = 2**8
class_sizes = np.bincount(y)  # 300 and 30
costs = C / class_sizes[y]  # each row looks up the size of its own class
H, T = elm.hidden(X), np.where(y == 1, 1.0, -1.0)
beta = ridge(H, T, costs)

welm = WELM(n_hidden=50, C=C, weight_range=4, random_state=0).fit(X, y)
print(f"Total cost: majority {costs[y == 0].sum():.0f}, minority {costs[y == 1].sum():.0f}")
print("The same as the library's:", np.allclose(beta, welm.beta_[:, 0]))

# %%
show_source(WELM)

# %% [markdown]
"""
With the same `random_state`, the two models have the same units. Any difference between them comes
from the costs.

## Lab: the boundary moves

**Predict.** Which way will WELM's boundary move from ELM's, and which recall will pay for it? Can
more units make WELM worse? Then, at the starting settings, add one stray minority row at
$(0, -0.8)$, just below the lowest of the majority. Which boundary takes it in?
"""


# %%
def welm_lab(problem, C, L, scheme):
    shared = dict(n_hidden=L, C=C, weight_range=4, random_state=0)
    elm = ELM(**shared).fit(problem.X, problem.y)
    welm = WELM(scheme=scheme, **shared).fit(problem.X, problem.y)
    return Scene(boundary_panel(problem, elm, "ELM"), boundary_panel(problem, welm, "WELM"))


LiveLab(
    welm_lab,
    problem=controls.editable(problem),
    C=controls.C_slider(),
    L=controls.L_slider(),
    scheme=controls.menu("scheme", ["W1", "W2"]),
    caption="With the lesson's rows, at any setting, WELM finds more of the minority than ELM does, "
    "and less of the majority.",
)

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

The minority's region grows. At the starting settings, minority recall rises from 0.44 to 0.86,
majority recall falls from 0.97 to 0.89, and G-mean rises from 0.65 to 0.88. W2 pushes a little
further in the same direction. This draw is no fluke: the mean G-mean over 20 draws rises from 0.59
to 0.86.

$C$ still matters. G-mean is 0.62 at the far left, where WELM underfits, and 0.81 at the far right,
where it overfits. Many units overfit only when $C$ is large too. With $C = 2^{30}$, G-mean is 0.89
for 15 units and 0.73 for 200. Up to $C = 2^{12}$, the most units come within 0.01 of the best
number.

Both boundaries move towards the stray row, but only WELM's takes it in. Point at the row: in WELM
it costs about ten times as much as its neighbours. Weights make every minority row louder,
including one whose label is a mistake.

</details>
"""

# %% tags=["claims"]
from tools.claims import claim, mean_gmean, over_draws


def on_screen(C=2**8, L=50, scheme="W1"):
    return [panel.scores for panel in welm_lab(problem, C, L, scheme).panels]


def recalls_everywhere(weights):
    """One singular value decomposition for each L gives the fit at every C of the slider."""
    layer = ELM(n_hidden=200, weight_range=4, random_state=0).fit(X, y)
    roots, Cs = np.sqrt(weights)[y], 2.0 ** np.arange(-5, 31)
    A, H_test, scores = roots[:, None] * layer.hidden(X), layer.hidden(problem.X_test), []
    for L in controls.L_slider().options:
        U, s, Vt = np.linalg.svd(A[:, :L], full_matrices=False)
        betas = (s * (U.T @ (roots * T))) / (s**2 + 1 / Cs[:, None]) @ Vt
        scores += map(problem.scores_of, betas @ H_test[:, :L].T)
    return np.array([(s.minority_recall, s.majority_recall) for s in scores])


(plain, weighted), further = on_screen(), on_screen(scheme="W2")[1]
claim("drags many minority outputs below zero", plain.minority_recall < 0.6)
claim("minority recall rises from 0.44 to 0.86", plain.minority_recall, weighted.minority_recall)
claim("majority recall falls from 0.97 to 0.89", plain.majority_recall, weighted.majority_recall)
claim("G-mean rises from 0.65 to 0.88", plain.gmean, weighted.gmean)
claim(
    "W2 pushes a little further",
    further.minority_recall > weighted.minority_recall,
    further.majority_recall < weighted.majority_recall,
)
usual = mean_gmean(WELM)
claim("the mean G-mean over 20 draws rises from 0.59 to 0.86", 20, mean_gmean(ELM), usual)
claim("G-mean is 0.62 at the far left", on_screen(C=2**-5)[1].gmean)
claim("0.81 at the far right", on_screen(C=2**30)[1].gmean)
few, many = (on_screen(2**30, L)[1].gmean for L in (15, 200))
claim("G-mean is 0.89 for 15 units and 0.73 for 200", few, 15, many, 200)
unweighted = recalls_everywhere([1, 1])
changes = [recalls_everywhere([factor / 300, 1 / 30]) - unweighted for factor in (1, 0.618)]
gmeans = np.sqrt((unweighted + changes[0]).prod(axis=1)).reshape(-1, 36)[:, :18]  # L by C
claim("the most units come within 0.01 of the best", 0.01, (gmeans - gmeans[-1]).max() < 0.01)
claim(
    "at any setting, WELM finds more of the minority than ELM does, and less of the majority",
    (np.sign(changes) == [1, -1]).all(),
)
stray, shared = [[0, -0.8]], dict(n_hidden=50, weight_range=4, random_state=0)
claim(
    "only WELM's takes it in",
    welm.predict(stray)[0] == 0,
    WELM(**shared).fit([*X, *stray], [*y, 1]).predict(stray)[0] == 1,
    ELM(**shared).fit([*X, *stray], [*y, 1]).predict(stray)[0] == 0,
)
claim("precision falls from 0.63 to 0.43", plain.precision, weighted.precision)

# %% [markdown]
"""
## Nothing is free

The majority is ten times larger, so a small share of it makes many false alarms. From ELM to WELM,
precision falls from 0.63 to 0.43, as the next lab shows: most of WELM's alarms are false. That may
be a fine price for a screening test, and a poor one for a spam filter. Weighting moves errors from
one class to the other. It does not remove them.

## Lab: or just move the threshold

Look again at the first picture. ELM's outputs already put the classes in order, and only the cut
at zero is badly placed. So keep ELM, and answer "minority" wherever its output passes some lower
threshold.

**Predict.** Where should that threshold be, and how close will it come to WELM?
"""


# %%
def threshold_lab(problem, threshold):
    shared = dict(n_hidden=50, C=2**8, weight_range=4, random_state=0)
    elm = ELM(**shared).fit(problem.X, problem.y)
    welm = WELM(**shared).fit(problem.X, problem.y)
    return lesson.threshold_scene(problem, elm, threshold, rival=welm)


cut = LiveLab(
    threshold_lab,
    problem=controls.editable(problem),
    threshold=controls.slider("threshold", [step / 20 for step in range(-22, 7)], start=0.0),
    caption="The lower ELM's threshold, the larger the minority's region. The fit does not change.",
)
cut

# %% [markdown]
"""
<details><summary><b>Answer</b> (predict and try first)</summary>

Near the average target, which is (30 − 300) / 330, or −0.82. With the slider at −0.8, ELM's G-mean
is 0.88, and so is WELM's. Over 20 draws, with the threshold at the average target, ELM's mean is
0.85, against WELM's 0.86.

So when a paper shows a new method beating plain ELM at G-mean, ask whether it also beats ELM with
a moved threshold.

</details>
"""


# %% tags=["claims"]
def moved_gmean(p, seed):
    fit = ELM(n_hidden=50, weight_range=4, random_state=seed).fit(p.X, p.y)
    return p.scores_of(fit.decision_function(p.X_test) - T.mean()).gmean


moved = threshold_lab(problem, -0.8).panels[0].scores.gmean
claim("or −0.82", T.mean())
claim("With the slider at −0.8, ELM's G-mean is 0.88", -0.8, moved)
claim("and so is WELM's", f"{moved:.2f}" == f"{weighted.gmean:.2f}")
claim("ELM's mean is 0.85, against WELM's 0.86", over_draws(moved_gmean).mean(), usual)

# %% [markdown]
r"""
## Why the two agree

Imagine very many rows at one point $x$. A share $P = P(\text{minority} \mid x)$ of them has the
target $+1$, and the rest have $-1$. Suppose that the model can bend enough to give that point any
output $f$ that it likes. Which will it choose? Take a pencil.

**Step 1.** Write the rows' mean squared error, as a function of $f$.

<details><summary>Show step 1</summary>

$$E(f) = P\,(f - 1)^2 + (1 - P)(f + 1)^2 .$$

</details>

**Step 2.** Find the $f$ that makes it least. When is that output positive?

<details><summary>Show step 2</summary>

$E'(f) = 2P(f - 1) + 2(1 - P)(f + 1) = 2\,(f - 2P + 1)$, which is zero at

$$f = 2P - 1 .$$

That is the rows' average target. It is positive when $P > \tfrac12$, so ELM imitates lesson 01's
threshold of one half.

</details>

**Step 3.** Now let a minority row cost $c_+$, and a majority row $c_-$. Do both steps again.

<details><summary>Show step 3</summary>

$E(f) = c_+ P\,(f - 1)^2 + c_- (1 - P)(f + 1)^2$. Its slope is zero where
$c_+ P\,(f - 1) + c_- (1 - P)(f + 1) = 0$, which gives

$$f = \frac{c_+ P - c_- (1 - P)}{c_+ P + c_- (1 - P)} .$$

That is positive when $c_+ P > c_- (1 - P)$, or $P > c_- / (c_+ + c_-)$. The costs have moved the
threshold.

</details>

**Step 4.** There are $N_+$ minority rows and $N_-$ majority rows. Put in W1's costs, and find the
threshold on $P$. What is plain ELM's output there?

<details><summary>Show step 4</summary>

With $c_+ = C / N_+$ and $c_- = C / N_-$, multiply top and bottom by $N_+ N_- / C$:

$$\frac{c_-}{c_+ + c_-} = \frac{N_+}{N_- + N_+} = \frac{N_+}{N} .$$

That is the minority's share of the rows, which was lesson 01's best threshold. ELM's output there
is $2N_+/N - 1 = (N_+ - N_-)/N$: the average of all the targets.

</details>

So ELM's output estimates $2P - 1$. Weights bend that line, so that it crosses zero at the
minority's share. Weighting and moving the threshold aim at the very same boundary.

To check the steps, give our solver rows that all lie at one point. Then try the real models, with a
hundred times the rows. We know each test row's true $P$, because we know the densities.
"""


# %%
def ideal_output(P, c_plus, c_minus):
    return (c_plus * P - c_minus * (1 - P)) / (c_plus * P + c_minus * (1 - P))


def output_at_one_point(n_minority, n_majority, c_plus, c_minus):
    T = np.repeat([1.0, -1.0], [n_minority, n_majority])
    costs = 1e9 * np.where(T > 0, c_plus, c_minus)  # so large that the penalty does not count
    return ridge(np.ones((len(T), 1)), T, costs)[0]  # with one constant unit, β is the output


equal, unequal = output_at_one_point(30, 70, 1, 1), output_at_one_point(30, 70, 10, 1)
at_the_share = output_at_one_point(1, 10, C / 30, C / 300)
print("Steps 1 and 2. The output equals 2P − 1:", np.isclose(equal, 2 * 0.3 - 1))
print("Step 3. With costs, it equals the formula:", np.isclose(unequal, ideal_output(0.3, 10, 1)))
print("Step 4. At the minority's share, W1's output equals 0:", np.isclose(at_the_share, 0))

many_rows = make_imbalanced(30_000, 3_000, random_state=0)
flexible = dict(n_hidden=100, C=2**24, weight_range=4, random_state=0)
p0, p1 = class_densities(problem.X_test).T
P = p1 / (p1 + 10 * p0)
outputs = {
    "ELM": ELM(**flexible).fit(*many_rows).decision_function(problem.X_test),
    "WELM": WELM(**flexible).fit(*many_rows).decision_function(problem.X_test),
}
ideal = {"ELM": ideal_output(P, 1, 1), "WELM": ideal_output(P, 10, 1)}

Picture(
    lesson.draw_against_probability,
    P=P,
    outputs=outputs,
    ideal=ideal,
    caption="With many rows, each model's outputs gather round the curve that we derived for it.",
)

# %% [markdown]
r"""
An output is only an estimate. Some lie beyond $\pm 1$, where no probability could put them, and
with few rows they stray much further. Lesson 15 turns outputs into probabilities.
"""


# %% tags=["claims"]
def distance(output, curve):
    return np.mean(abs(output - curve))


claim(
    "each model's outputs gather round the curve that we derived for it",
    *(distance(outputs[name], ideal[name]) < 0.1 for name in outputs),
    distance(outputs["ELM"], ideal["WELM"]) > 0.2,
    distance(outputs["WELM"], ideal["ELM"]) > 0.2,
)
claim("Some lie beyond", *(abs(output).max() > 1 for output in outputs.values()))
few = {M.__name__: M(**flexible).fit(X, y).decision_function(problem.X_test) for M in (ELM, WELM)}
claim(
    "with few rows they stray much further",
    *(distance(few[name], ideal[name]) > 2 * distance(outputs[name], ideal[name]) for name in few),
)

# %% [markdown]
"""
## Real data

Back to `yeast4`, where ELM missed most of the minority.
"""

# %%
yeast = held_out_scores(
    "yeast4",
    {
        "ELM": ELM(random_state=0),
        "WELM, W1": WELM(scheme="W1", random_state=0),
        "WELM, W2": WELM(scheme="W2", random_state=0),
    },
)
yeast

# %% [markdown]
"""
It is the same trade. WELM finds most of the minority, its accuracy is lower than ELM's, and most
of its alarms are false.

## Exercises

**1. By hand.** A training set has 900 majority rows and 100 minority rows. At some point $x$, one
row in four is minority. Which outputs do ELM and WELM, with scheme W1, aim for there?
"""

# %%
two_outputs = [..., ...]  # ELM's, WELM's

lesson.two_outputs.check(two_outputs)

# %% [markdown]
"""
**2. Reach a goal.** Your users will put up with a false alarm for each true one, and no more. In
the threshold lab, keep ELM's precision at $0.5$ or above, with a minority recall of at least $0.7$.
"""

# %%
lesson.honest_alarms.check(cut)

# %% [markdown]
"""
**3. Find the bug.** This is the weighted solve in its dual form, as a paper might print it. It is
right whenever every cost is 1, so a careless test would pass it. Mend it.
"""


# %%
def weighted_dual_beta(H, T, costs):
    A = np.sqrt(costs)[:, None] * H
    return A.T @ np.linalg.solve(np.eye(len(A)) + A @ A.T, T)


lesson.weighted_dual_beta.check(weighted_dual_beta)

# %% [markdown]
"""
**4. Write it.** Write the row costs of scheme W2, for any number of classes. A class is of more
than average size when $N_c > N/m$, for $N$ rows in $m$ classes. The labels are $0$ to $m - 1$.
"""


# %%
def w2_costs(y, C):
    """Return a cost for each row."""
    return ...


lesson.w2_costs.check(w2_costs)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
r"""
## What to remember

- To give a row the cost $c_i$, multiply it and its target by $\sqrt{c_i}$.
- WELM's costs, $C / N_c$, give each class the same total.
- It buys minority recall with precision.
- ELM's output estimates $2P - 1$, and costs move the value of $P$ at which it is zero.
- Moving ELM's threshold does nearly as well, so that is the baseline to beat.

## Sources

- Zong, Huang and Chen, "Weighted Extreme Learning Machine for Imbalance Learning",
  *Neurocomputing*, 2013.
- Li's section 2.3 puts W2's factor on the minority. It belongs on the majority.

Next: [04 · CCR-ELM](04_ccr_elm.ipynb)
"""

# %% tags=["claims"]
on_yeast = yeast.loc["WELM, W1"]
claim("WELM finds most of the minority", on_yeast["minority recall"] > 0.5)
claim("its accuracy is lower than ELM's", on_yeast["accuracy"] < yeast.loc["ELM", "accuracy"])
claim("most of its alarms are false", on_yeast["precision"] < 0.5)
