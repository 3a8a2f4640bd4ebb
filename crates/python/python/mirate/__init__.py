"""Lower bounds on the redundancy of images, in bits per pixel.

Wherever images are asked for, give a path to a file or folder, a NumPy array of any real type, a
masked array, or a list of those. Three axes are a stack along the first, or one colour image if
the last has 4 entries or fewer. NaN and masked pixels are left out.

>>> import mirate
>>> result = mirate.estimate(mirate.demo(), model="gsm", effort="quick")
>>> result.interval[0] < result.redundancy < result.interval[1]
True
"""

from ._analysis import demo, estimate, evaluate, fit, inspect, read
from ._compare import compare
from ._comparisons import ComparedSet, Comparison, SetComparison
from ._experiment import Run, run
from ._model import Model, load
from ._native import VERSION, MirateError
from ._results import Benchmark, Estimate, Inspection, Scores

__version__ = VERSION

__all__ = [
    "Benchmark",
    "ComparedSet",
    "Comparison",
    "Estimate",
    "Inspection",
    "MirateError",
    "Model",
    "Run",
    "Scores",
    "SetComparison",
    "compare",
    "demo",
    "estimate",
    "evaluate",
    "fit",
    "inspect",
    "load",
    "read",
    "run",
]
