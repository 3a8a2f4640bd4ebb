import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import mirate

PROGRAM = Path(os.environ.get("MIRATE_COMMAND", Path(__file__).parents[3] / "target/debug/mirate"))


@pytest.fixture(scope="session")
def stack():
    return np.stack([image[100:196, 100:196] for image in mirate.demo()])


@pytest.fixture(scope="session")
def program():
    """The command that cargo builds."""
    return PROGRAM


@pytest.fixture(scope="session")
def printed_json(program):
    def run(*arguments):
        output = subprocess.run([program, *arguments, "--json"], capture_output=True, check=True)
        return json.loads(output.stdout)

    return run
