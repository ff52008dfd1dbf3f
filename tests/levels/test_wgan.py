"""The published recipe. Most tests narrow its networks, to be quick."""

import json
from itertools import pairwise

import numpy as np
import pytest
import torch
from torch import nn

from playbench.cli.main import main
from playbench.errors import InputError
from playbench.levels import Generator, Level, corpus, train, training, wgan
from playbench.levels.grid import GridTile

X = np.random.default_rng(0).uniform(-1, 1, (20, 10)).astype(np.float32)


@pytest.fixture(autouse=True)
def one_thread():
    with training._one_thread(torch):
        yield


@pytest.fixture
def narrow(monkeypatch):
    monkeypatch.setattr(wgan, "_CHANNELS", (4, 4, 4))


def plain(width=61):
    return Level.parse("-" * width + "\n" + "X" * width)


def noise(windows, seed=0):
    return np.random.default_rng(seed).integers(0, 13, (14, windows + 29), np.uint8)


def filled(model, stack):
    """Torch's own layers, with the weights of one of ours."""
    norms = [layer for layer in model if isinstance(layer, nn.BatchNorm2d)]
    kernels = [layer for layer in model if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d)]
    for layer, weight in zip(kernels, stack.weights, strict=True):
        layer.load_state_dict({"weight": weight})
    for layer, scale, shift in zip(norms, stack.scales, stack.shifts, strict=True):
        layer.load_state_dict(layer.state_dict() | {"weight": scale, "bias": shift})
    return model.train()


def test_the_networks_are_the_published_ones_and_the_decoder_equals_torch():
    trainer = wgan.WganTrainer([noise(32)], 10, None, 1)
    trainer.step()
    with torch.no_grad():
        for shift in trainer.generator.shifts:  # else too near zero to matter
            shift += torch.linspace(-0.5, 0.5, len(shift))
    layers = [nn.ConvTranspose2d(10, 256, 4, bias=False)]
    for inputs, outputs in pairwise((256, 128, 64, 13)):
        layers += [nn.BatchNorm2d(inputs), nn.ReLU(), nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False)]
    generator = filled(nn.Sequential(*layers, nn.ReLU()), trainer.generator)
    layers = [nn.Conv2d(13, 64, 4, 2, 1, bias=False), nn.LeakyReLU(0.2)]
    for inputs, outputs in pairwise((64, 128, 256)):
        layers += [nn.Conv2d(inputs, outputs, 4, 2, 1, bias=False), nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2)]
    critic = filled(nn.Sequential(*layers, nn.Conv2d(256, 1, 4, bias=False)), trainer.critic)

    vectors = torch.from_numpy(X)[:, :, None, None]
    fakes = generator(vectors)
    assert torch.equal(trainer.generator(torch.from_numpy(X)), fakes)
    assert torch.equal(trainer.critic(fakes), critic(fakes).mean())
    scores = torch.cat([generator(vector[None]) for vector in vectors])[:, :, :14, :28]
    best, second = scores.topk(2, 1).values.unbind(1)
    clear = (best - second > 1e-5).numpy()  # torch sums in another order, which may decide a near tie
    assert clear.mean() > 0.995
    assert np.array_equal(Generator(trainer.layers(), {}).decode(X)[clear], scores.argmax(1).numpy()[clear])


def test_the_critic_is_clipped_before_each_of_its_updates(narrow):
    trainer, largest = wgan.WganTrainer([noise(32 * 5)], 10, None, 1), []
    trainer.critic.register_forward_pre_hook(
        lambda critic, _: largest.append(max(parameter.abs().max().item() for parameter in critic.parameters()))
    )
    for _ in range(4):
        trainer.step()
    assert largest == pytest.approx([0.01] * 8)


def test_the_schedule_is_the_published_one(narrow, monkeypatch):
    trainer, updates = wgan.WganTrainer([noise(32 * 112 + 31)], 10, None, 1), []
    assert trainer.steps == 5000 * 112
    monkeypatch.setattr(wgan, "_lower", lambda loss, network, optimiser: updates.append(network is trainer.critic))
    monkeypatch.setattr(trainer, "_reals", lambda: 0)
    monkeypatch.setattr(trainer, "_fakes", lambda rng: 0)
    monkeypatch.setattr(trainer.critic, "forward", lambda image: 0)
    for _ in range(112 * 35):
        trainer.step()
    rounds = (np.diff([-1, *np.flatnonzero(np.logical_not(updates))]) - 1).tolist()
    usual = [5] * 22 + [2]
    assert rounds[:28] == [100, 12] * 12 + [100, 5, 5, 2]
    assert rounds[28:488] == usual * 20
    assert rounds[488:524] == [5] * 12 + [52, *usual]  # round 500 is long, and its epoch cuts it short


def test_an_epoch_uses_each_window_once_in_a_new_order(narrow):
    grids = [noise(40), noise(24, seed=1)]
    fields = []
    for grid in grids:
        for offset in range(grid.shape[1] - 29):
            field = np.pad(grid[:, offset : offset + 28], ((0, 18), (0, 4)), constant_values=GridTile.EMPTY)
            fields.append((field == np.arange(13)[:, None, None]).astype(np.float32).tobytes())
    trainer, seen = wgan.WganTrainer(grids, 10, None, 1), []
    for trainer.done in range(4):
        seen += [field.numpy().tobytes() for field in trainer._reals()]
    assert sorted(seen[:64]) == sorted(seen[64:]) == sorted(fields)
    assert set(seen[:32]) != set(seen[64:96])


def test_learning_moves_the_output_towards_the_data(monkeypatch):
    monkeypatch.setattr(wgan, "_CHANNELS", (16, 16, 16))
    monkeypatch.setattr(wgan, "_LEARNING_RATE", 1e-3)
    level = Level.parse("\n".join(["o" * 61] * 7 + ["x" * 61] * 7), "gbea")  # neither the padding nor a tie's stone
    before, after = (train(level, recipe="wgan", steps=steps).decode(X) == level.grid[:, :28] for steps in (1, 80))
    assert before.mean() < 0.2
    assert after.mean() > 0.6


def test_the_seed_alone_decides_and_a_resumed_run_equals_an_unbroken_one(narrow, tmp_path, monkeypatch):
    def stop(done, total):
        if done == 9:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_STEPS_PER_CHECKPOINT", 9)  # within the second epoch, and within a short round
    monkeypatch.setattr(wgan, "_FIRST_LONG_ROUNDS", 1)
    level = Level.from_grid(np.hstack([level.grid for level in corpus.load()])[:, :230])  # 6 batches
    settings, seen = {"levels": level, "recipe": "wgan", "steps": 15}, []
    before = torch.get_rng_state()
    with pytest.raises(KeyboardInterrupt):
        train(**settings, checkpoint=tmp_path / "file", progress=stop)
    resumed = train(**settings, checkpoint=tmp_path / "file", progress=lambda done, total: seen.append(done))
    assert seen == list(range(10, 16))
    assert resumed.sha256 == train(**settings).sha256 != train(**settings, seed=2).sha256
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize(("first", "second"), [("wgan", "transport"), ("transport", "wgan")])
def test_a_checkpoint_of_the_other_recipe_is_refused(narrow, tmp_path, first, second):
    assert train(plain(), recipe=first, steps=1, checkpoint=tmp_path / "file").origin["recipe"] == first
    with pytest.raises(InputError, match=f"recipe {first}, not {second}"):
        train(plain(), recipe=second, steps=1, checkpoint=tmp_path / "file")


@pytest.mark.parametrize(("widths", "cause"), [([60], "levels give 31"), ([61, 29], "29 columns.*at least 30")])
def test_too_little_to_train_on_is_refused(widths, cause):
    with pytest.raises(InputError, match=cause):
        train([plain(width) for width in widths], recipe="wgan")


def test_the_command_takes_the_recipe_and_its_default_length(narrow, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(wgan, "_EPOCHS", 2)
    plain(93).save(tmp_path / "a.txt")
    assert main(["train", str(tmp_path), "--recipe", "wgan", "--out", str(tmp_path / "gan.npz"), "--json"]) == 0
    assert {"recipe": "wgan", "steps": 4}.items() <= json.loads(capsys.readouterr().out).items()
