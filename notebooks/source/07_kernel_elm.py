# %% [markdown]
r"""
# 07 · Kernel ELM: similarity replaces random units

**The question.** An ELM's features are drawn by lot, so two fits to the same rows disagree. Can we
do without the draw?

In this lesson you replace the hidden units with a measure of how alike two rows are. You trade the
setting $L$ for a new one, $\sigma$, and learn what the trade costs.
"""

# %%
import numpy as np

from elmlab import ELM, KELM, WELM, WKELM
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
from support import lesson07 as lesson

problem = draw_problem(seed=0)
X, y = problem.X, problem.y
draws = [WELM(n_hidden=7, weight_range=4, random_state=seed).fit(X, y) for seed in range(3)]

Picture(
    draw_scene,
    scene=Scene(*(boundary_panel(problem, m, f"draw {m.random_state}") for m in draws)),
    caption="WELM on the same rows and settings, with three draws of seven units: three different boundaries.",
)

# %% [markdown]
r"""
## The units appear only in pairs

Recall the dual form from lesson 02, and write out the output at a new point $x$:

$$f(x) = h(x)\beta = \underbrace{h(x) H^\top}_{\text{new row with each training row}}
\Big(\frac{I}{C} + \underbrace{H H^\top}_{\text{training rows with each other}}\Big)^{-1} T .$$

The units appear only in dot products $h(x) \cdot h(x')$, and such a product is large when two rows
switch on the same units. It is a **similarity**. So skip the units, and choose the similarity
directly. A function that can stand in for a dot product is called a **kernel**. Ours is the
Gaussian kernel:

$$k(x, x') = \exp\!\left(-\frac{\lVert x - x' \rVert^2}{\sigma^2}\right).$$

It is one for identical rows, and fades to zero with distance. The **width** $\sigma$, read "sigma",
says how far apart two rows can be and still count as alike. This kernel equals the dot product of
infinitely many features, so there is no $L$ to choose, and nothing to draw.
"""

# %%
Picture(
    lesson.draw_bumps,
    size=(8.4, 2.5),
    caption="Similarity fades with distance. The width σ sets how quickly.",
)

# %% [markdown]
r"""
Let $K$ be the $N \times N$ **kernel matrix** of similarities between the training rows. The papers
call it $\Omega$. It takes the place of $HH^\top$, and gives the **kernel ELM**, or KELM:

$$\alpha = \left(\frac{I}{C} + K\right)^{-1} T, \qquad f(x) = \sum_i \alpha_i\, k(x, x_i).$$

Each training row $x_i$ puts a bump on the plane, and $\alpha_i$ is its height, up or down. In
statistics this method is known as kernel ridge regression.
"""

# %%
from scipy.spatial.distance import cdist

C, sigma = 2**4, 0.5
T = np.where(y == 1, 1.0, -1.0)


def similarities(rows):
    return np.exp(-cdist(rows, X, "sqeuclidean") / sigma**2)


K = similarities(X)
alpha = np.linalg.solve(np.eye(len(X)) / C + K, T)
outputs = similarities(problem.X_test) @ alpha

kelm = KELM(C=C, sigma=sigma).fit(X, y)
print("The same as the library's:", np.allclose(outputs, kelm.decision_function(problem.X_test)))

# %% [markdown]
r"""
Row costs carry over from lesson 03. There we scaled row $i$ by $\sqrt{c_i}$. Let $S$ be the
diagonal matrix of those roots. Then $K$ becomes $SKS$, and

$$\alpha = S\,(I + SKS)^{-1} S\,T .$$

With WELM's costs, $C / N_c$, this is the **weighted kernel ELM**, or WKELM.
"""

# %%
roots = np.sqrt(C / np.bincount(y)[y])
alpha = roots * np.linalg.solve(np.eye(len(X)) + roots[:, None] * K * roots, roots * T)

wkelm = WKELM(C=C, sigma=sigma).fit(X, y)
print("The same as the library's:", np.allclose(K @ alpha, wkelm.decision_function(X)))

# %%
show_source(KELM, WKELM)

# %% [markdown]
r"""
## Lab: the width

**Predict.** What does the kernel matrix look like when $\sigma$ is tiny, and when it is huge? What
happens to the boundary? Does the kernel cure the imbalance, with the class weights off? Click to
add a minority row in a bottom corner. How far does its pull reach, at each width?
"""


# %%
def kernel_lab(problem, C, sigma, class_weights):
    method = WKELM if class_weights else KELM
    model = method(C=C, sigma=sigma).fit(problem.X, problem.y)
    plane = boundary_panel(problem, model, method.__name__)
    return Scene(plane, lesson.kernel_panel(problem, sigma))


width_lab = LiveLab(
    kernel_lab,
    problem=controls.editable(problem),
    C=controls.C_slider(4),
    sigma=controls.sigma_slider(),
    class_weights=controls.switch("class weights", start=True),
    caption="σ sets how far a row's pull reaches. The brighter the matrix, the more rows count as alike.",
)
width_lab

# %% [markdown]
r"""
<details><summary><b>Answer</b> (predict and try first)</summary>

With a tiny $\sigma$, each row is like itself alone, and the matrix is nearly the identity. A new
row takes the class of whichever training row is nearest, bar a few close calls. That is
**memorising**. A row that you add claims the ground that is nearest to it, and no more.

With a huge $\sigma$, all rows look alike, and the matrix is nearly all ones. Every row pulls
everywhere, and at the starting $C$ the boundary is nearly straight. Without class weights it
vanishes, and every answer is majority.

At that $C$, with class weights and no added rows, the screen shows a G-mean of 0.68 at the far
left, 0.88 at the starting width, and 0.67 at the far right. The kernel does not cure the imbalance.
Without class weights, G-mean at the starting width is 0.66. Features and costs are separate choices.

**A limit of the computer.** A float cannot hold a number much below $e^{-745}$, and rounds it to
zero. This is called **underflow**. At the smallest $\sigma$, every similarity underflows at a point
more than 0.43 from all the training rows. The library's output there is exactly zero, which it
reads as majority. The labs draw what the formula says: at such a point they divide all the
similarities by the largest, which changes no sign.

</details>
"""

# %% tags=["claims"]
from elmlab.teaching import GRID, outputs_of
from tools.claims import claim


def on_screen(exponent, class_weights=True):
    return kernel_lab(problem, 2**4, 2.0**exponent, class_weights).panels


claim(
    "a G-mean of 0.68 at the far left, 0.88 at the starting width, and 0.67 at the far right",
    *(on_screen(exponent)[0].scores.gmean for exponent in (-6, -1, 5)),
)
claim("G-mean at the starting width is 0.66", on_screen(-1, False)[0].scores.gmean)
claim("every answer is majority", on_screen(5, False)[0].scores.minority_recall == 0)
narrow, wide = (on_screen(exponent)[1].marks[0].values for exponent in (-6, 5))
claim("the matrix is nearly the identity", np.mean(abs(narrow - np.eye(90)) < 0.01) > 0.99)
claim("the matrix is nearly all ones", wide.min() > 0.99)

distances = cdist(GRID, X)
nearest, is_far = y[distances.argmin(axis=1)], distances.min(axis=1) > 0.43
for method in (KELM, WKELM):
    for cost in (2**-5, 2**4, 2**30):
        narrow = method(C=cost, sigma=2**-6).fit(X, y)
        agrees = (outputs_of(narrow, GRID) > 0) == nearest
        claim("whichever training row is nearest, bar a few close calls", agrees.mean() > 0.98)
        claim("The labs draw what the formula says", agrees[is_far].mean() > 0.98)
claim("more than 0.43 from all", 745**0.5 * 2**-6, np.exp(-746) == 0, np.exp(-744) > 0)
claim("is exactly zero", is_far.any(), not narrow.decision_function(GRID[is_far]).any())
claim("reads as majority", not narrow.predict(GRID[is_far]).any())

wide = WKELM(sigma=2**5).fit(X, y).decision_function(X)
plane = np.column_stack([X, np.ones(len(X))])
claim(
    "the boundary is nearly straight",
    np.corrcoef(wide, plane @ np.linalg.lstsq(plane, wide)[0])[0, 1] > 0.99,
)
claim("three different boundaries", np.ptp([problem.scores(m).gmean for m in draws]) > 0.01)

# %% [markdown]
"""
## The price

$K$ has $N^2$ entries, and solving with it takes a time proportional to $N^3$. An ELM's work grows
only in step with $N$.
"""

# %%
Picture(
    lesson.draw_memory,
    size=(8.4, 2.8),
    caption="Ten times the rows take ten times the memory with units, and a hundred times with a kernel.",
)

# %% [markdown]
"""
At eight bytes for each number, 10,000 rows need 800 MB for one copy of $K$. Past that many rows the
library refuses, and does not leave your laptop to run out of memory:
"""

# %%
from elmlab import make_imbalanced

try:
    KELM().fit(*make_imbalanced(20_000, 2_000, random_state=0))
except ValueError as error:
    print(error)

# %% [markdown]
r"""
## Real data

A kernel measures distance, so scaling matters as much as it did for units. A feature with a large
range would decide every similarity alone. We use $C = 2^4$ and $\sigma = 1$, the library's defaults.
"""

# %%
yeast = held_out_scores(
    "yeast4",
    {
        "ELM": ELM(random_state=0),
        "KELM": KELM(C=2**4, sigma=1),
        "WELM": WELM(random_state=0),
        "WKELM": WKELM(C=2**4, sigma=1),
    },
)
yeast

# %% [markdown]
"""
The table splits by costs, and not by features: both weighted methods are far ahead of both
unweighted ones.

## Exercises

**1.** Write the kernel with NumPy alone. Return a matrix with a row for each row of `X`, and a
column for each row of `centres`.
"""


# %%
def kernel(X, centres, sigma):
    return ...


lesson.kernel.check(kernel)

# %% [markdown]
r"""
**2.** Simplify $\alpha = S(I + SKS)^{-1}ST$ until it looks like KELM's formula, with no square
root in it. Then write it. Your form should even take an infinite cost, which says that a row must
be fitted exactly.
"""


# %%
def weighted_alpha(K, T, costs):
    return ...


lesson.weighted_alpha.check(weighted_alpha)

# %% [markdown]
r"""
**3. Reach a goal.** Go back to the lab. With $\sigma$ at the far right, make the boundary bend
again, until the test G-mean is at least $0.85$. Then run this cell.
"""

# %%
lesson.bend_a_wide_kernel.check(width_lab)

# %% [markdown]
"""
## Quiz
"""

# %%
lesson.quiz

# %% [markdown]
r"""
## What to remember

- A kernel ELM is the dual solve, with a similarity in place of $HH^\top$. Nothing in it is random.
- A small $\sigma$ memorises, and a large one is nearly linear unless $C$ is huge.
- A kernel changes the features. The costs must still deal with the imbalance.
- Memory grows as $N^2$, and time as $N^3$.

## Sources

- Huang, Zhou, Ding and Zhang, "Extreme Learning Machine for Regression and Multiclass
  Classification", 2012, gives KELM. Zong, Huang and Chen, 2013, give its weighted form.
- Other texts divide by $2\sigma^2$, and scikit-learn's `gamma` is our $1/\sigma^2$.

Next: [08 · Under-bagging](08_under_bagging.ipynb)
"""

# %% tags=["claims"]
claim("10,000 rows need 800 MB", 10_000, 8 * 10_000**2 / 1e6)
G = yeast["G-mean"]
claim(
    "both weighted methods are far ahead",
    G[["WELM", "WKELM"]].min() > G[["ELM", "KELM"]].max() + 0.2,
)
