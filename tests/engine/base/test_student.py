import numpy as np
import pytest
from scipy.stats import t

from neuropad.engine.base.student import t_quantile


@pytest.mark.parametrize("freedom", [1, 2, 3.4, 9, 40.5, 1e3, 1e6])
def test_quantiles_are_those_of_scipy(freedom):
    shares = np.array([0.025, 0.35, 0.5, 0.9, 0.975, 0.99965])
    np.testing.assert_allclose(t_quantile(freedom, shares), t.ppf(shares, freedom), 1e-4, 1e-9)
