import doctest
import multiprocessing
import os
import pickle
import re
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mirate

ROOT = Path(__file__).parents[3]
FAST = {"model": "gaussian", "effort": "quick"}


@pytest.fixture(scope="module")
def model(stack):
    return mirate.fit(stack, model="network", effort="quick")


def redundancy(images):
    return mirate.estimate(images, **FAST).redundancy


def test_python_and_the_command_give_the_same_result(stack, printed_json, tmp_path):
    np.save(tmp_path / "stack.npy", stack)
    printed = printed_json("estimate", tmp_path, "--effort", "quick", "--seed", "3")
    assert mirate.estimate(tmp_path, effort="quick", seed=np.int64(3)).to_dict() == printed
    assert mirate.estimate(stack, effort="quick", seed=3, threads=1).redundancy == printed["redundancy"]


def test_scores_and_inspections_are_those_of_the_command(model, stack, printed_json, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", stack.swapaxes(1, 2))
    model.save("model.json")
    frozen = model.score("a.npy", adapt=False, csv="b.csv")
    assert frozen.to_dict() == printed_json("score", "model.json", "a.npy", "--no-adapt", "--csv", "a.csv")
    assert frozen.bits_per_pixel != model.score("a.npy").bits_per_pixel
    assert np.mean(model.surprise("a.npy", adapt=False)) == pytest.approx(frozen.bits_per_pixel, abs=1e-4)
    frozen.to_csv("c.csv")
    assert Path("a.csv").read_text() == Path("b.csv").read_text() == Path("c.csv").read_text()
    assert mirate.inspect("a.npy") == printed_json("inspect", "a.npy")
    assert "96×96" in repr(mirate.inspect(stack))


def test_a_report_has_pictures_if_it_is_asked_for_with_the_work(stack, tmp_path):
    result = mirate.estimate(stack, report=tmp_path / "a.html", **FAST)
    result.report(tmp_path / "b.html")
    result.to_csv(tmp_path / "b.csv")
    during, after = ((tmp_path / name).read_text(encoding="utf-8") for name in ("a.html", "b.html"))
    assert f"{result.redundancy:.3f}" in after
    assert "<img" in during
    assert len((tmp_path / "b.csv").read_text().splitlines()) == 1 + len(stack)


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
    comparison = mirate.compare(stack, stack // 2, paired=True, quantity="code-length", **FAST)
    assert comparison.significant
    for thing in (comparison, comparison.a, model, model.score(stack[0]), mirate.inspect(stack)):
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


def test_the_examples_in_the_docs_run(stack, tmp_path, monkeypatch):
    assert doctest.testmod(mirate) == (0, 3)
    monkeypatch.chdir(tmp_path)
    for quality in (90, 70, 50, 30, 10):
        folder = tmp_path / f"jpeg/q{quality}"
        folder.mkdir(parents=True)
        for number, image in enumerate(stack):
            Image.fromarray(image).save(folder / f"{number}.jpg", quality=quality)
    for page in ("docs/guide.md", "docs/python.md", "crates/python/README.md"):
        examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
        assert examples
        exec("\n".join(examples), {})
    assert (tmp_path / "quality.pdf").read_bytes().startswith(b"%PDF")
