"""Checks that the tests of the readers share."""

import os
from pathlib import Path

import numpy as np
import pytest

import mirate

SAMPLES = Path(os.environ.get("MIRATE_DATA", "absent")).parent

needs_samples = pytest.mark.skipif(
    not (SAMPLES / "formats").is_dir(), reason="no sample files beside MIRATE_DATA"
)


def luma(colours):
    return (colours[..., :3].astype(int) @ [299, 587, 114] + 500) // 1000


def assert_reads(images, expected, **options):
    np.testing.assert_array_equal(mirate.read(images, **options), np.asarray(expected, float), strict=True)


def assert_refused(images, cause, **options):
    with pytest.raises(mirate.MirateError, match=cause):
        mirate.read(images, **options)


def assert_reads_only_whole(path, expected, **options):
    """The file reads as expected, and copies of it that are cut short are refused."""
    assert_reads(path, expected, **options)
    content = path.read_bytes()
    cut = path.with_name(f"cut-{path.name}")
    for length in [200, len(content) // 3, len(content) * 3 // 4]:
        cut.write_bytes(content[:length])
        assert_refused(cut, "cut-.*truncated", **options)
    cut.unlink()
