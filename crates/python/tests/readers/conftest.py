"""What the tests of the readers share."""

import numpy as np
import pytest

import mirate


@pytest.fixture(scope="session")
def stack():
    return np.stack([image[100:228, 100:244] for image in mirate.demo()])
