import numpy as np
import pytest
from sklearn.base import ClassifierMixin
from sklearn.utils import get_tags

import elmlab

# Discovered, so that a newly exported model is held to every shared test.
CLASSIFIERS = [
    value
    for value in (getattr(elmlab, name) for name in elmlab.__all__)
    if isinstance(value, type) and issubclass(value, ClassifierMixin)
]
VARIANTS = {
    "scheme": "W2",
    "solution": "printed",
    "weighting": "l21",
    "voting": "majority",
    "drop": "random",
}
MODELS = [(kind, {}) for kind in CLASSIFIERS] + [
    (kind, {name: value})
    for kind in CLASSIFIERS
    for name, value in VARIANTS.items()
    if name in kind().get_params()
]


def set_those_it_has(model, **arguments):
    known = model.get_params()
    return model.set_params(**{name: value for name, value in arguments.items() if name in known})


@pytest.fixture(params=CLASSIFIERS, ids=lambda kind: kind.__name__)
def model_class(request):
    return request.param


@pytest.fixture(params=MODELS, ids=lambda pair: "-".join([pair[0].__name__, *pair[1].values()]))
def model(request):
    """Each public classifier, seeded: as it comes, and with each option that changes its method."""
    kind, options = request.param
    return set_those_it_has(kind(**options), random_state=0)


@pytest.fixture
def configure():
    return set_those_it_has


@pytest.fixture
def class_counts(model):
    """The numbers of classes to try `model` on."""
    return (2, 3) if get_tags(model).classifier_tags.multi_class else (2,)


@pytest.fixture
def blobs():
    def draw(sizes=(30, 8), n_features=3, seed=0, spread=0.35):
        """Return overlapping classes of these sizes, sorted by class, and new rows to predict."""
        rng = np.random.default_rng(seed)
        y = np.repeat(np.arange(len(sizes)), sizes)
        centres = np.linspace(-0.4, 0.4, len(sizes))
        X = rng.normal(centres[y, None], spread, size=(len(y), n_features))
        return X, y, rng.uniform(-1, 1, size=(40, n_features))

    return draw


@pytest.fixture
def targets():
    def encode(y):
        T = 2 * np.eye(y.max() + 1)[y] - 1
        return T[:, 1:] if y.max() == 1 else T

    return encode
