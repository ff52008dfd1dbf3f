"""Training, in Python and on the command line."""

import inspect
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import torch
from filelock import FileLock

from playbench.cli import train as command
from playbench.cli.main import main
from playbench.errors import InputError, MissingExtraError
from playbench.levels import Generator, Level, collection, corpus, train, trainer, training
from playbench.levels.network import Network

X = np.random.default_rng(0).uniform(-1, 1, (200, 10)).astype(np.float32)


def plain(width=30):
    return Level.parse("-" * width + "\n" + "X" * width)


def stop_at(step):
    def report(done, total):
        if done == step:
            raise KeyboardInterrupt

    return report


def test_the_decoder_computes_what_was_trained():
    rng = np.random.default_rng(0)
    network = Network(10, np.zeros((13, 14), np.float32), rng)
    for parameter in network.parameters():  # multiples of 1/64, which rounding leaves as they are
        parameter.data = torch.from_numpy(rng.integers(-16, 16, parameter.shape) / 64).float()
    scores = network(torch.from_numpy(X)).detach().numpy().transpose(0, 2, 1, 3)
    grids = Generator(network.layers(), {}).decode(X)
    assert len(np.unique(grids)) == 13
    np.testing.assert_allclose(np.take_along_axis(scores, grids[None].astype(int), 0)[0], scores.max(0), atol=1e-5)


def test_the_gradient_is_that_of_the_costs():
    rng = np.random.default_rng(0)
    scores = torch.from_numpy(rng.normal(0, 4, (13, 14, 2, 28))).requires_grad_()
    weights, tiles = torch.from_numpy(rng.uniform(1, 5, 13)), torch.from_numpy(rng.integers(0, 13, (90, 14)))
    places = torch.from_numpy(rng.integers(0, 56, 90))
    cells = scores.flatten(2).permute(2, 1, 0)[places]
    errors = (cells - cells.mean(2, keepdim=True)) / 8 + 1 / 13 - torch.eye(13)[tiles]
    costs = 4 * weights[tiles] * errors.square().sum(2)
    costs.sum(1).mean().backward()
    shares = trainer._shares(scores)
    torch.testing.assert_close(trainer._costs(shares, weights)[tiles, torch.arange(14), places[:, None]], costs)
    torch.testing.assert_close(trainer._gradient(shares, weights, tiles, places), scores.grad.flatten(2))


def test_a_generator_of_the_largest_shipped_size_is_a_small_file(tmp_path):
    train(plain(), steps=1, latent_size=40).save(tmp_path / "gan.npz")
    assert (tmp_path / "gan.npz").stat().st_size < 130_000


def test_a_short_run_learns_a_simple_style():
    rows = ["-" * 60] * 11 + ["-oo-------" * 6, "------g---" * 6, "X--XXXXXXX" * 6]
    level = Level.parse("\n".join(rows), "gbea")
    grids = train([level], steps=150).decode(X)
    assert set(np.unique(grids)) == set(np.unique(level.grid))
    known = {column.tobytes() for column in level.grid.T}
    assert np.mean([column.tobytes() in known for grid in grids for column in grid.T]) > 0.95
    assert len(np.unique(grids, axis=0)) > 20


def test_the_seed_and_levels_alone_decide(tmp_path):
    levels = corpus.load()[:2]
    for name, level in zip("ab", levels, strict=True):
        level.save(tmp_path / f"{name}.txt")
    (tmp_path / "notes.md").write_text("not a level")
    gan = train(levels, steps=5, latent_size=3, seed=7)
    assert gan.latent_size == 3
    assert {"steps": 5, "seed": 7, "levels": 2}.items() <= gan.origin.items()
    with torch.no_grad():
        assert train(tmp_path, steps=5, latent_size=3, seed=7).sha256 == gan.sha256
    assert train([tmp_path / "a.txt", levels[1]], steps=5, latent_size=3, seed=7).sha256 == gan.sha256
    assert train(levels, steps=5, latent_size=3, seed=8).sha256 != gan.sha256


def test_a_step_on_a_large_corpus_draws_from_all_of_it(monkeypatch):
    monkeypatch.setattr(trainer, "_MOST_CANDIDATES", 50)
    grids = [np.full((14, 200), tile, np.uint8) for tile in range(3)]
    patches = trainer.TransportTrainer(grids, 2, 1, 0, 1)._real_patches(np.random.default_rng(0)).flatten(2)
    assert patches.unique().tolist() == [0, 1, 2] and (patches == patches[..., :1]).all()


def test_global_state_is_left_alone():
    def state():
        return torch.get_num_threads(), torch.get_rng_state().tolist(), str(np.random.get_state())  # noqa: NPY002

    before = state()
    train(plain(28), steps=3)
    assert state() == before


@pytest.mark.parametrize("step", [1, 3, 8])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch, step):
    monkeypatch.setattr(training, "_STEPS_PER_CHECKPOINT", 2)
    levels, path, seen = corpus.load()[:3], tmp_path / "checkpoint", []
    with pytest.raises(KeyboardInterrupt):
        train(levels, steps=8, checkpoint=path, progress=stop_at(step))
    resumed = train(levels, steps=8, checkpoint=path, progress=lambda *counts: seen.append(counts))
    assert seen == [(done, 8) for done in range(step // 2 * 2 + 1, 9)]
    assert resumed.sha256 == train(levels, steps=8).sha256


def test_a_foreign_checkpoint_is_refused_and_kept(tmp_path):
    settings = {"levels": plain(), "steps": 2, "checkpoint": tmp_path / "checkpoint"}
    train(**settings)
    for change, cause in [
        ({"seed": 2}, "seed 0, not 2"),
        ({"steps": 3}, "steps 2, not 3"),
        ({"latent_size": 5}, "latent_size 10, not 5"),
        ({"levels": plain(31)}, "other levels"),
    ]:
        with pytest.raises(InputError, match=cause):
            train(**settings | change)
    for content in (settings["checkpoint"].read_bytes()[:5000], b"my notes"):
        settings["checkpoint"].write_bytes(content)
        with pytest.raises(InputError, match="damaged, or is no checkpoint"):
            train(**settings)
        assert settings["checkpoint"].read_bytes() == content


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"levels": []}, "is empty"),
        ({"levels": [plain(), plain(27)]}, "level #2 has 27 columns"),
        ({"levels": [3]}, "not int"),
        ({"levels": None}, "not NoneType"),
        ({"recipe": "wgn"}, "did you mean 'wgan'"),
        ({"steps": 0}, "steps"),
        ({"seed": -1}, "seed"),
        ({"latent_size": 1}, "latent_size"),
        ({"latent_size": 10**6}, "latent_size"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        train(**{"levels": plain()} | arguments)


def test_missing_torch_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match=r"\[train\]"):
        train(plain())


def test_the_command_has_the_librarys_defaults():
    library, options = inspect.signature(train).parameters, inspect.signature(command.train).parameters
    for name in library.keys() & options.keys():
        assert options[name].default == library[name].default


def test_the_command_stops_resumes_and_overwrites_only_on_request(tmp_path, capsys, monkeypatch):
    out = tmp_path / "new" / "gan.npz"
    arguments = ["train", "--out", str(out), "--steps", "4", "--json"]
    with monkeypatch.context() as patch:
        patch.setattr(training, "progress_bar", contextmanager(lambda title, wanted: (yield stop_at(2))))
        assert main(arguments) == 130
    assert "same command" in capsys.readouterr().err
    assert [path.name for path in out.parent.iterdir()] == ["gan.npz.checkpoint"]
    assert main(arguments) == 0
    sha256 = json.loads(capsys.readouterr().out)["sha256"]
    assert sha256 == Generator.load(out).sha256 == train(corpus.load(), steps=4).sha256
    assert list(out.parent.iterdir()) == [out]
    assert main(["train", "--out", str(out)]) == 2
    assert "exists already" in capsys.readouterr().err
    assert (
        main(["train", str(corpus.files()[0].parent), "--dialect", "gbea", *arguments[1:], "--seed", "2", "--force"])
        == 0
    )
    assert Generator.load(out).sha256 != sha256


@pytest.mark.parametrize(
    ("text", "cause"), [(None, "no .txt files"), ("--\nXX", "a.txt has 2 columns"), ("-~\nXX", "line 1, column 2")]
)
def test_the_command_names_a_bad_folder(tmp_path, capsys, text, cause):
    if text:
        (tmp_path / "a.txt").write_text(text)
    assert main(["train", str(tmp_path), "--out", str(tmp_path / "gan.npz")]) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("gan*"))


@pytest.fixture
def six_generators(monkeypatch):
    monkeypatch.setattr(collection, "LATENT_SIZES", (5,))
    monkeypatch.setattr(collection, "INSTANCES", (1, 2))
    return [f"{name}-5-{instance}.npz" for instance in (1, 2) for name in corpus.NAMES]


def test_all_generators_can_be_remade_from_their_origin(tmp_path, capsys, six_generators):
    assert main(["train", "--all", "--out", str(tmp_path), "--steps", "3", "--workers", "2", "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["paths"] == [str(tmp_path / name) for name in six_generators]
    assert "Resuming" not in printed.err  # the folder was there, but empty
    assert {path.name for path in tmp_path.iterdir()} == set(six_generators)
    for seed, name in enumerate(six_generators, 1):
        gan = Generator.load(tmp_path / name)
        assert "{corpus}-{latent_size}-{instance}.npz".format(**gan.origin) == name
        assert (gan.origin["seed"], gan.origin["steps"]) == (seed, 3)
        settings = {key: gan.origin[key] for key in ("latent_size", "steps", "seed", "wall_odds")}
        assert train(corpus.load(gan.origin["corpus"]), **settings).sha256 == gan.sha256


def test_the_shipped_generators_have_the_default_settings(tmp_path, monkeypatch):
    monkeypatch.setattr(collection, "INSTANCES", (1, 2))
    monkeypatch.setattr(collection, "train", pytest.fail)
    for path in Path(collection.__file__).with_name("weights").glob("*-[12].npz"):
        (tmp_path / path.name).symlink_to(path)
    assert sorted(collection.train_all(tmp_path, workers=1)) == sorted(tmp_path.iterdir())


def test_training_all_goes_on_and_never_mixes_settings(tmp_path, six_generators):
    seen = []
    with pytest.raises(KeyboardInterrupt):
        collection.train_all(tmp_path, steps=1, workers=1, progress=stop_at(4))
    with pytest.raises(InputError, match=r"overworld-5-1\.npz was made with steps 1, not 2"):
        collection.train_all(tmp_path, steps=2, workers=1)
    collection.train_all(tmp_path, steps=1, workers=1, progress=lambda *counts: seen.append(counts))
    assert seen == [(5, 6), (6, 6)]
    for suffix in (".lock", ".npz.checkpoint"):  # as a kill leaves them just after the generator is saved
        (tmp_path / six_generators[0]).with_suffix(suffix).touch()
    assert sorted(collection.train_all(tmp_path, steps=1, workers=1)) == sorted(tmp_path.iterdir())


def test_a_generator_that_another_run_holds_is_left_until_last(tmp_path, six_generators):
    held = tmp_path / six_generators[0]
    lock, seen = FileLock(held.with_suffix(".lock")), []

    def report(done, total):
        seen.append(held.exists())
        if done == total - 1:
            other_run.submit(lock.release)

    with ThreadPoolExecutor(1) as other_run:
        other_run.submit(lock.acquire).result()
        collection.train_all(tmp_path, steps=1, workers=1, progress=report)
    assert seen == [False] * 6 + [True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--all", "levels"], "takes no levels"),
        (["--all", "--recipe", "wgan"], "--recipe"),
        (["--all", "--dialect", "vglc"], "--dialect"),
        (["--all", "--workers", "0"], "workers"),
        (["--all", "--steps", "0"], "steps"),
        (["--workers", "2"], "needs --all"),
    ],
)
def test_options_that_do_not_fit_are_refused(tmp_path, capsys, arguments, cause):
    assert main(["train", "--out", str(tmp_path / "out"), *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
