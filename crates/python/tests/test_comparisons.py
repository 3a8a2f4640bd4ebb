import base64
import pickle
import re

import numpy as np
import pytest

import mirate

FAST = {"model": "gaussian", "effort": "quick"}
FAST_ARGUMENTS = ["--model", "gaussian", "--effort", "quick"]


@pytest.fixture
def files(stack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sets = {"whole": stack, "half": stack // 2, "quarter": stack // 4}
    for name, images in sets.items():
        np.save(name, images)
    return {name: f"{name}.npy" for name in sets}


@pytest.mark.parametrize("count", [2, 3])
def test_results_and_files_are_those_of_the_command(count, files, printed_json, tmp_path):
    sets = dict(list(files.items())[:count])
    outputs = ["--csv", "a.csv", "--plot", "a.svg", "--report", "a.html"]
    design = ["--paired", "--quantity", "code-length"]
    printed = printed_json("compare", *sets.values(), *design, *FAST_ARGUMENTS, *outputs)
    result = mirate.compare(
        sets, paired=True, quantity="code_length", csv="b.csv", plot="b.svg", report="b.html", **FAST
    )
    assert result.to_dict() == printed
    assert [one.name for one in result.sets] == list(sets)
    # Halving the values drops one bit.
    assert result.differences[0]["difference"] == pytest.approx(1, abs=0.15)

    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    copy.to_csv("c.csv")
    copy.plot("c.svg")
    copy.report("c.html")
    for expected, *others in (["a.csv", "b.csv", "c.csv"], ["a.svg", "b.svg", "c.svg"], ["a.html", "b.html"]):
        for name in others:
            assert (tmp_path / name).read_bytes() == (tmp_path / expected).read_bytes()
    assert "whole − half" in (tmp_path / "c.html").read_text(encoding="utf-8")


def test_a_notebook_shows_the_plot_and_keeps_names_as_text(stack):
    shown = mirate.compare({"<b>": stack, 50: stack // 2}, **FAST)._repr_html_()
    assert "&lt;b&gt;" in shown
    plot = base64.b64decode(re.search(r'base64,([^"]*)', shown)[1])
    assert b">50<" in plot


def test_groups_are_given_for_each_set_or_for_all(stack):
    def scenes(**options):
        result = mirate.compare({"a": stack, "b": stack // 2}, **options, **FAST)
        return [one.data["scenes"] for one in result.sets]

    four = np.array([0, 0, 1, 1, 2, 2, 3])
    five = list("aabbcde")
    assert scenes() == [7, 7]
    assert scenes(groups=four) == [4, 4]
    assert scenes(groups=(four, five)) == [4, 5]
    assert scenes(groups={"b": four, "a": five}) == [5, 4]
    assert mirate.estimate(stack, groups=five, **FAST).data["scenes"] == 5
    assert mirate.estimate(stack, group_by=r"\[([0-3]|)", **FAST).data["scenes"] == 5


def test_bad_designs_are_refused(files, stack):
    two = {"a": stack, "b": stack}
    for exception, message, sets, options in [
        (TypeError, "two sets", stack, {}),
        (mirate.MirateError, "from 2 to", {"a": stack}, {}),
        (mirate.MirateError, "same name", {1: stack, "1": stack}, {}),
        (mirate.MirateError, "code-length", two, {"quantity": "size"}),
        (mirate.MirateError, "names of the sets", two, {"groups": {"a": range(7)}}),
        (mirate.MirateError, "labels", two, {"groups": [1, 2]}),
        (TypeError, "group_by", two, {"groups": "(.)"}),
        (TypeError, "not both", two, {"groups": range(7), "group_by": "(.)"}),
        (mirate.MirateError, "svg", two, {"plot": "plot.jpg"}),
        (mirate.MirateError, "one of the inputs", files, {"csv": "quarter.npy"}),
    ]:
        with pytest.raises(exception, match=message):
            mirate.compare(sets, **options)


def test_another_model_is_held_against_ours():
    # Each pixel repeats the one to its left nine times in ten.
    flips = np.random.default_rng(0).random((8, 128, 128)) < 0.1
    images = flips.cumsum(axis=2) % 2
    bits = -np.log2(np.where(flips, 0.1, 0.9))
    bits[:, :, 0] = np.nan
    result = mirate.evaluate(images, bits, **FAST)
    assert result.redundancy == pytest.approx(1 - 0.469, abs=0.01)
    assert result.margin == pytest.approx(result.redundancy - result.ours.redundancy, abs=1e-6)
    assert pickle.loads(pickle.dumps(result)) == result
    assert mirate.evaluate(images, list(bits + 0.25), **FAST).margin == pytest.approx(result.margin - 0.25)
    for message, wrong in [
        ("7 maps", bits[1:]),
        ("128 rows", bits[:, 1:]),
        ("shape", 1.0),
        ("negative", -bits),
    ]:
        with pytest.raises(mirate.MirateError, match=message):
            mirate.evaluate(images, wrong, **FAST)
