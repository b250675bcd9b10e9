import numpy as np
import pytest


@pytest.fixture(scope="session")
def problem():
    def draw(sizes=(60, 20), seed=0, spread=0.5):
        """Return overlapping classes of these sizes, sorted by class, with text labels."""
        rng = np.random.default_rng(seed)
        codes = np.repeat(np.arange(len(sizes)), sizes)
        centres = np.linspace(-0.4, 0.4, len(sizes))
        X = rng.normal(centres[codes, None], spread, size=(len(codes), 4))
        return X, np.array(["b", "a", "c"])[codes]

    return draw
