from threading import Barrier
from types import SimpleNamespace

import numpy as np
import pytest

from flight_contracts.contract import ALLOW_LISTS
from flight_delays.models.booster import STOP, Sample, fit
from flight_delays.models.cores import for_each
from flight_delays.models.recipe import RECIPES


def test_ctrl_c_stops_the_models_that_train_side_by_side():
    chance, inputs, stopped = np.random.default_rng(0), ALLOW_LISTS["planning"][-2:], []
    rows = Sample(chance.random((500, 2)), chance.integers(0, 2, 500), np.zeros(500))
    both_started = Barrier(2)

    def work(is_interrupted):
        both_started.wait()
        if is_interrupted:
            raise KeyboardInterrupt
        STOP.wait(60)
        try:
            fit(inputs, RECIPES["planning"], rows, rows, None, 1)
        except InterruptedError:
            stopped.append(True)

    with pytest.raises(KeyboardInterrupt):
        list(for_each(SimpleNamespace(days={}), work, [True, False]))
    assert stopped
    assert fit(inputs, RECIPES["planning"], rows, rows, None, 1).num_trees()
