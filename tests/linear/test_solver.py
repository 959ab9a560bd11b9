import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from pykeras3r._core.ragged import Ragged
from pykeras3r._linear.solver import LinearSVM, WeightedRows


@pytest.mark.parametrize("outputs", [1, 9])
def test_the_solution_is_liblinears(outputs):
    rng = np.random.default_rng(0)
    present = csr_matrix(rng.random((150, 40)) < 0.25)
    targets = present @ rng.normal(size=(40, outputs)) + rng.normal(size=(150, outputs)) > 1
    weights, costs = rng.uniform(0.2, 2, 40).astype(np.float32), rng.choice([0, 1, 3], 150).astype(np.float32)
    halves, scales = (
        present.toarray() * (np.arange(40) // 20 == [[[0]], [[1]]]),
        rng.uniform(0, 0.4, (2, 150, 1)),
    )
    rows, runs = (halves * scales * weights).sum(0), csr_matrix(np.vstack(halves))
    runs = Ragged(runs.indices, runs.indptr.astype(np.int64))
    weighted = WeightedRows(runs, scales.ravel().astype("f"), weights, (rows**2).sum(1))
    machines = LinearSVM(weighted, targets, costs, 0)
    machines.train(10.0, 2)
    machines.train(2.0, 60)
    for output in range(outputs):
        peer = LinearSVC(C=0.5, intercept_scaling=0.1**0.5, tol=1e-7).fit(rows, targets[:, output], costs)
        np.testing.assert_allclose(machines.kernel[:, output], peer.coef_[0], atol=0.01)
        scores = machines.scores(np.arange(150))[:, output]
        np.testing.assert_allclose(scores, peer.decision_function(rows), atol=0.01)
