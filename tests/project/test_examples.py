import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name, *arguments, cwd):
    command = [sys.executable, EXAMPLES / name, *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)


def test_quickstart_on_the_photograph(tmp_path):
    pytest.importorskip("skimage")
    done = run("quickstart.py", cwd=tmp_path)
    assert "of 1,990,921 are above the median" in done.stdout, done.stderr
    assert "restores the data: True" in done.stdout


def test_quickstart_on_a_file(tmp_path):
    np.save(tmp_path / "x.npy", np.array([[1, np.nan, 9], [8, 2, 3]], ">f4", order="F"))
    done = run("quickstart.py", "x.npy", cwd=tmp_path)
    assert "at coordinates [[0, 2], [1, 0]]" in done.stdout, done.stderr
    assert "restores the data: True" in done.stdout


def test_quickstart_names_a_bad_file(tmp_path):
    (tmp_path / "x.npy").write_text("1,2,3,4,5,6,7,8")
    done = run("quickstart.py", "x.npy", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith("cannot read x.npy")


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("nearest_colour", "at row"),
        ("batch_peaks", "image 11: peak"),
        ("unpool", "maxima: True\neach is back in its place: True"),
    ],
)
def test_examples_that_save_a_picture(tmp_path, name, printed):
    pytest.importorskip("skimage")
    done = run(f"{name}.py", cwd=tmp_path)
    assert printed in done.stdout, done.stderr
    assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_an_epoch_repeats_and_the_next_differs(tmp_path):
    pytest.importorskip("skimage")
    first, second, again = run("epoch_loader.py", cwd=tmp_path).stdout.splitlines()
    assert first == again
    assert first.partition("labelled")[2] != second.partition("labelled")[2]


def test_each_sentence_keeps_its_own_words(tmp_path):
    done = run("tokens.py", cwd=tmp_path)
    _, *samples = done.stdout.split("\n\n")
    assert len(samples) == 3, done.stderr
    for sample in samples:
        filtered, shuffled, rarest = (line.split()[1:] for line in sample.splitlines())
        assert sorted(filtered) == sorted(shuffled)
        assert filtered != shuffled
        assert "the" not in filtered
        assert rarest[0] in filtered


def test_a_lazy_split(tmp_path):
    pytest.importorskip("skimage")
    pytest.importorskip("dask.array")
    done = run("dask_split.py", cwd=tmp_path)
    assert "100% Completed" in done.stdout, done.stderr
    assert done.stdout.endswith("still with its corner: True\n")
