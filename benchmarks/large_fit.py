"""One ELM with 500 units, on many rows of 20 features."""

from functools import partial

from sklearn.datasets import make_classification

from benchmarks.meters import SEED, Report, cpu_seconds_in_turns, growth, peak_MiB
from benchmarks.peer import Hpelm
from elmlab import ELM


def measure() -> Report:
    X, y = make_classification(100_000, n_features=20, weights=[0.95], random_state=SEED)
    X /= abs(X).max(axis=0)
    ours, theirs = ELM(n_hidden=500, C=1, random_state=SEED), Hpelm(n_hidden=500, C=1)
    fast, slow = cpu_seconds_in_turns(partial(ours.fit, X, y), partial(theirs.fit, X, y), turns=5)
    memory = peak_MiB(lambda: ours.fit(X, y))
    return [
        (
            "ELM fit, 100,000 × 20, L = 500, beside `hpelm`",
            f"{fast / slow:.2f} × the time: {fast:.2f} s against {slow:.2f} s; {memory:.0f} MiB",
        ),
        *growth(
            "that fit and its predictions",
            lambda: ours.fit(X[:10_000], y[:10_000]).predict(X[:10_000]),
            lambda: ours.fit(X, y).predict(X),
            repeats=3,
        ),
    ]
