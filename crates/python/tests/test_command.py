"""The command that the package installs."""

import os
import signal
import subprocess
import sysconfig
import time
from pathlib import Path

import pytest

import mirate

SCRIPT = Path(sysconfig.get_path("scripts")) / "mirate"

CONFIG = """
train = 2000
test = 2000
[[sweep]]
model = "gaussian"
causal = [1, 2]
[[panel]]
title = "Gaussian"
"""


@pytest.mark.parametrize(
    ("line", "status"),
    [("inspect --demo", 0), ("compare --help", 0), ("estimate missing", 1), ("estimate --efort quick", 2)],
)
def test_it_prints_and_ends_as_the_program_does(line, status, program):
    ours = subprocess.run([SCRIPT, *line.split()], capture_output=True)
    expected = subprocess.run([program, *line.split()], capture_output=True)
    assert (ours.returncode, ours.stdout, ours.stderr) == (status, expected.stdout, expected.stderr)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_gives_status_130_and_leaves_nothing_behind(tmp_path):
    os.utime(tmp_path, (0, 0))
    arguments = [SCRIPT, "estimate", "--demo", "--effort", "thorough", "--report", "a.html"]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE) as child:
        # The command tries out its outputs first, which touches the folder.
        while tmp_path.stat().st_mtime == 0 and child.poll() is None:
            time.sleep(0.002)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=20)[1] == b""
    assert child.returncode == 130
    assert list(tmp_path.iterdir()) == []


def test_an_experiment_shares_its_jobs_and_files_with_the_command(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.toml").write_text(CONFIG)
    subprocess.run([program, "run", "a.toml", "--shard", "1/2"], capture_output=True, check=True)
    run = mirate.run("a.toml")
    assert (run.computed, run.reused) == (1, 1)
    assert sorted(Path(file).suffix for file in run.files) == [".csv", ".pdf", ".png", ".svg"]
    assert f"{run.rows[-1]['bits']:.3f}" in repr(run)
    assert "<img" in run._repr_html_()
    assert mirate.run("a.toml", shard="2/2").rows == []

    Path("b.toml").write_text("trian = 1")
    with pytest.raises(mirate.MirateError, match="b.toml:1"):
        mirate.run("b.toml")
    with pytest.raises(FileNotFoundError):
        mirate.run("a.toml", data="missing")
