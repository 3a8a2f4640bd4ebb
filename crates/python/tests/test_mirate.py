import doctest
import json
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest

import mirate

ROOT = Path(__file__).parents[3]
COMMAND = Path(os.environ.get("MIRATE_COMMAND", ROOT / "target/debug/mirate"))
FAST = {"model": "gaussian", "effort": "quick"}


@pytest.fixture(scope="module")
def stack():
    return np.stack([image[100:196, 100:196] for image in mirate.demo()])


@pytest.fixture(scope="module")
def model(stack):
    return mirate.fit(stack, model="network", effort="quick")


def redundancy(images):
    return mirate.estimate(images, **FAST).redundancy


def test_python_and_the_command_give_the_same_result(stack, tmp_path):
    np.save(tmp_path / "stack.npy", stack)
    arguments = [COMMAND, "estimate", tmp_path, "--effort", "quick", "--seed", "3", "--json"]
    printed = json.loads(subprocess.run(arguments, capture_output=True, check=True).stdout)
    assert mirate.estimate(tmp_path, effort="quick", seed=np.int64(3)).to_dict() == printed
    assert mirate.estimate(stack, effort="quick", seed=3, threads=1).redundancy == printed["redundancy"]


def test_any_type_and_layout_gives_one_answer(stack):
    padded = np.zeros((7, 96, 192), np.uint8)
    padded[:, :, ::2] = stack
    layouts = [
        np.asfortranarray(stack),
        padded[:, :, ::2],
        list(stack),
        iter(stack),
        np.ma.masked_array(stack),
    ]
    types = [stack.astype(dtype) for dtype in (">u2", "i8", "f2", ">f4", np.longdouble)]
    colour = np.repeat(stack[..., None], 3, axis=-1)
    assert {redundancy(images) for images in [*layouts, *types, colour]} == {redundancy(stack)}
    assert mirate.estimate(stack.transpose(1, 2, 0), axes="yxn", **FAST).redundancy == redundancy(stack)
    assert 0 < redundancy(stack > 128) < 1


def test_a_great_many_threads_give_the_same_answer(stack):
    assert mirate.estimate(stack, threads=100_000, **FAST).redundancy == redundancy(stack)


def test_progress_is_a_line_that_is_cleared_or_nothing(stack, capsys):
    mirate.estimate(stack, effort="quick", progress=True)
    assert re.search(r"%\r +\r$", capsys.readouterr().err)
    mirate.estimate(stack, progress=False, **FAST)
    assert capsys.readouterr().err == ""


def test_masked_pixels_are_left_out(stack):
    mask = np.random.default_rng(0).random(stack.shape) < 0.01
    masked = mirate.estimate(np.ma.masked_array(np.where(mask, 255, stack), mask), **FAST)
    assert masked == mirate.estimate(np.where(mask, np.nan, stack), **FAST)
    assert masked.data["pixels"] == (~mask).sum()


def test_a_model_scores_maps_samples_and_reloads(model, stack, tmp_path):
    model.save(tmp_path / "model.json")
    other = mirate.demo()[2][300:380, 200:300]
    scores = model.score(other)
    surprise = model.surprise(other)
    assert mirate.load(tmp_path / "model.json").score(other) == scores
    assert surprise.shape == other.shape
    assert surprise.mean() == pytest.approx(scores.bits_per_pixel, abs=1e-4)
    assert [image["was_fitted"] for image in model.score([other, stack[0]]).per_image] == [False, True]
    assert [found.shape for found in model.surprise([other, stack[0]])] == [(80, 100), (96, 96)]
    sample = model.sample(40, 30, seed=1)
    assert sample.shape == (30, 40)
    assert np.isin(sample, stack).all()


def test_results_models_and_errors_pickle(model, stack):
    comparison = mirate.compare(stack, stack // 2, paired=True, **FAST)
    assert comparison.significant
    for thing in (comparison, comparison.a, model, model.score(stack[0])):
        copy = pickle.loads(pickle.dumps(thing))
        assert (copy, repr(copy)) == (thing, repr(thing))
    assert isinstance(pickle.loads(pickle.dumps(mirate.MirateError("x"))), mirate.MirateError)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_worker_gives_the_same_number(stack):
    expected = redundancy(stack)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(redundancy, [stack]).get(timeout=60) == expected


def test_ctrl_c_stops_long_work_while_other_threads_run():
    # A shell starts background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    stages = []
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        mirate.estimate(mirate.demo(), effort="thorough", progress=lambda stage, _: stages.append(stage))
    assert stages
    assert "scoring" not in stages


def test_bad_input_raises_the_fitting_exception(stack, tmp_path):
    (tmp_path / "bad.png").write_text("text")
    for exception, message, images, options in [
        (FileNotFoundError, "missing", tmp_path / "missing", {}),
        (mirate.MirateError, "bad.png", tmp_path, {}),
        (mirate.MirateError, "constant", np.ones((99, 99)), {}),
        (mirate.MirateError, "no images", [], {}),
        (mirate.MirateError, "not an image", np.arange(9), {}),
        (mirate.MirateError, "`quick`", stack, {"effort": "fast"}),
        (mirate.MirateError, "radius", stack, {"radius": 0}),
        (mirate.MirateError, "`conditional-gsm`", stack, {"model": "gms"}),
        (mirate.MirateError, "threads", stack, {"threads": 0}),
        (TypeError, "efort", stack, {"efort": "quick"}),
        (TypeError, "complex", stack * 1j, {}),
    ]:
        with pytest.raises(exception, match=message):
            mirate.estimate(images, **options)


def test_names_stay_text_in_notebooks(model, stack, tmp_path):
    np.save(tmp_path / "<b>.npy", stack[0])
    assert "&lt;b&gt;.npy" in model.score(tmp_path)._repr_html_()


def test_the_examples_in_the_docs_run(tmp_path, monkeypatch):
    assert doctest.testmod(mirate) == (0, 3)
    monkeypatch.chdir(tmp_path)
    for page in ("docs/python.md", "crates/python/README.md"):
        examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
        assert examples
        exec("\n".join(examples), {})
