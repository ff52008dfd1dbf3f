"""Generator training on a pretended card, whose sums are the CPU's, and on a real one if there is one."""

import json

import numpy as np
import pytest
import torch

from playbench.cli.main import main
from playbench.errors import DeviceError
from playbench.levels import Generator, Level, corpus, train, training, wgan
from pretend_torch import pretend_cuda

STEPS = 16  # the transport recipe spreads its codes in step 4, and the critic's first epoch ends in step 6


class Stop(Exception):
    pass


@pytest.fixture(params=training.RECIPES)
def settings(request, monkeypatch):
    monkeypatch.setattr(wgan, "_CHANNELS", (4, 4, 4))
    monkeypatch.setattr(training, "_STEPS_PER_CHECKPOINT", 7)
    level = Level.from_grid(np.hstack([level.grid for level in corpus.load()])[:, :230])
    return {"levels": level, "recipe": request.param, "steps": STEPS}


def begin(**settings):
    def stop(done, total):
        if done == 7:
            raise Stop

    with pytest.raises(Stop):
        train(**settings, progress=stop)


def test_it_gives_the_cpus_weights_and_keeps_them_on_the_card_meanwhile(settings):
    expected, downloads = train(**settings), []
    with pretend_cuda() as card:
        gan = train(**settings, device="cuda", progress=lambda *_: downloads.append(card.downloads))
    assert gan.sha256 == expected.sha256
    assert "device" not in expected.origin
    assert gan.origin == expected.origin | {"device": "cuda"}
    assert np.diff(downloads).max() < 200 < 5000 < card.downloads - downloads[-1]


@pytest.mark.parametrize(("first", "second"), [("cuda", "cuda"), ("cpu", "cuda")])
def test_it_resumes_on_the_card(settings, tmp_path, first, second):
    with pretend_cuda():
        begin(**settings, device=first, checkpoint=tmp_path / "file")
        gan = train(**settings, device=torch.device(second), checkpoint=tmp_path / "file")
    assert (gan.sha256, gan.origin["device"]) == (train(**settings).sha256, "cuda")


def test_a_cards_checkpoint_opens_without_a_card(settings, tmp_path):
    with pretend_cuda():
        begin(**settings, device="cuda", checkpoint=tmp_path / "file")
    gan = train(**settings, checkpoint=tmp_path / "file")
    assert (gan.sha256, gan.origin["device"]) == (train(**settings).sha256, "cuda")


def test_the_command_takes_the_device(tmp_path, capsys):
    with pretend_cuda():
        assert main(["train", "--out", str(tmp_path / "gan.npz"), "--steps", "2", "--device", "cuda", "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["device"] == "cuda"
        assert main(["train", "--all", "--out", str(tmp_path), "--device", "cuda"]) == 2
    assert "--all takes no --device" in capsys.readouterr().err
    assert Generator.load(tmp_path / "gan.npz").origin["device"] == "cuda"


def test_a_missing_card_is_named_before_anything_is_written(tmp_path):
    with pytest.raises(DeviceError, match="cuda:99"):
        train(corpus.load(), device="cuda:99", checkpoint=tmp_path / "file")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize(("recipe", "steps", "share"), [("transport", 150, 0.9), ("wgan", 80, 0.5)])
def test_a_real_card_learns_a_simple_style(recipe, steps, share, tmp_path, monkeypatch):
    monkeypatch.setattr(wgan, "_CHANNELS", (16, 16, 16))
    monkeypatch.setattr(wgan, "_LEARNING_RATE", 1e-3)
    monkeypatch.setattr(training, "_STEPS_PER_CHECKPOINT", 7)
    level = Level.parse("\n".join(["o" * 61] * 7 + ["x" * 61] * 7), "gbea")
    settings = {"levels": level, "recipe": recipe, "steps": steps, "device": "cuda", "checkpoint": tmp_path / "file"}
    begin(**settings)
    grids = train(**settings).decode(np.random.default_rng(0).uniform(-1, 1, (20, 10)))
    assert np.mean(grids == level.grid[:, :28]) > share
