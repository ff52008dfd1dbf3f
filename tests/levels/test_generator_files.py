"""Saving generators, and loading both formats: sound files, and broken ones."""

import json
import pickle
import sys
import zipfile

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from playbench.errors import InputError, LimitError, OverwriteError
from playbench.levels import Generator
from playbench.levels.torch_files import read_older, read_zipped

X = np.random.default_rng(0).uniform(-1, 1, (8, 10))
FIRST, LAST = "main.initial.10-16.convt.weight", "main.final.4-13.convt.weight"


def published_network():
    """A narrow network of the published design, in torch, and its weights under the published names."""
    rng, modules, state = np.random.default_rng(1), [], {}
    for stage, inputs, outputs in [("initial", 10, 16), ("pyramid", 16, 8), ("pyramid", 8, 4), ("final", 4, 13)]:
        stride, padding = (1, 0) if stage == "initial" else (2, 1)
        parts = {f"{inputs}-{outputs}.convt": torch.nn.ConvTranspose2d(inputs, outputs, 4, stride, padding, bias=False)}
        if stage != "final":
            parts[f"{outputs}.batchnorm"] = torch.nn.BatchNorm2d(outputs)
        for name, part in parts.items():
            for parameter in part.parameters():
                parameter.data = torch.from_numpy(rng.standard_normal(parameter.shape, np.float32))
            state |= part.state_dict(prefix=f"main.{stage}.{name}.")
        modules += [*parts.values(), torch.nn.ReLU()]
    return torch.nn.Sequential(*modules), state


@pytest.fixture
def checkpoint(tmp_path):
    torch.save(published_network()[1], tmp_path / "netG.pth", _use_new_zipfile_serialization=False)
    return tmp_path / "netG.pth"


def refused(path, cause, kind=InputError):
    with pytest.raises(kind, match=cause) as caught:
        Generator.load(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("colons", [False, True])
def test_a_checkpoint_decodes_as_in_training_mode(tmp_path, zipped, colons):
    network, state = published_network()
    if colons:
        state = {key.replace(".", ":", 3).replace(":", ".", 1): value for key, value in reversed(state.items())}
    torch.save(state, tmp_path / "netG.pth", _use_new_zipfile_serialization=zipped)
    expected = [network(torch.tensor(x).float().view(1, -1, 1, 1))[0, :, :14, :28].argmax(0).numpy() for x in X]
    assert np.array_equal(Generator.load(tmp_path / "netG.pth").decode(X), expected)


def test_a_converted_checkpoint_is_the_same_and_needs_no_torch(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    gan = Generator.load(checkpoint)
    gan.save(tmp_path / "no-suffix")
    again = Generator.load(tmp_path / "no-suffix")
    assert again.sha256 == gan.sha256 != Generator.builtin().sha256
    assert again.origin == {"converted_from": "netG.pth"}
    assert np.array_equal(again.decode(X), gan.decode(X))


def test_the_builtin_is_small_and_saving_replaces_nothing_unasked(tmp_path):
    path = tmp_path / "mine.npz"
    path.write_text("mine")
    with pytest.raises(OverwriteError):
        Generator.builtin().save(path)
    assert path.read_text() == "mine"
    Generator.builtin().save(path, overwrite=True)
    assert Generator.load(path).sha256 == Generator.builtin().sha256
    assert path.stat().st_size < 200_000


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda state: {"main.initial.conv.13-64.weight": state[FIRST]}, "critic"),
        (lambda state: {"main.initial:13-64:conv.weight": state[FIRST]}, "critic"),
        (lambda state: {"epoch": 3}, "no transposed convolutions"),
        (lambda state: [state], "holds a list"),
        (lambda state: {key: value for key, value in state.items() if "8.batchnorm.bias" not in key}, "is missing"),
        (lambda state: state | {LAST: state[LAST][:, :10]}, "10 kinds of tile"),
        (lambda state: state | {LAST: state[LAST][:3]}, "layer 4 takes 3 channels"),
        (lambda state: state | {LAST: state[LAST][0]}, "layer 4 has weights of shape"),
        (lambda state: state | {LAST: state[LAST].long()}, "not floating-point"),
        (lambda state: state | {LAST: state[LAST] * np.nan}, "layer 4 .* NaN"),
        (lambda state: state | {LAST: state[LAST].double() * 1e300}, "layer 4 .* infinite"),
        (lambda state: state | {FIRST: state[FIRST][:, :, :2, :2]}, "draws 16 x 16"),
        (lambda state: state | {FIRST: torch.zeros(2000, 16, 4, 4)}, "latent size is 2,000"),
        (lambda state: state | {FIRST: torch.zeros(1, 16, 300, 300)}, "multiplications"),
        (lambda state: state | {FIRST: torch.zeros(1).expand(10, 16, 1000, 1000)}, "the limit"),
        (lambda state: state | {"main.initial.16.batchnorm.weight": torch.ones(3)}, r"scale of shape \(16,\)"),
    ],
)
def test_unusable_checkpoints_are_named(tmp_path, change, cause):
    torch.save(change(published_network()[1]), tmp_path / "bad.pth")
    refused(tmp_path / "bad.pth", cause)


@pytest.mark.parametrize(
    ("header", "arrays", "cause"),
    [
        ({"version": 2}, {}, "format version 2.*upgrade"),
        ({"format": "other"}, {}, "neither"),
        ({"layers": 10**9}, {}, "'weight5' is missing"),
        ({"layers": 0}, {}, "layers, not 0"),
        ({"origin": 5}, {}, "damaged"),
        ({}, {"shift0": np.array([{}])}, "something other than weights"),
    ],
)
def test_unusable_files_of_our_own_are_named(tmp_path, header, arrays, cause):
    path = tmp_path / "bad.npz"
    Generator.builtin().save(path)
    with np.load(path) as file:
        sound = dict(file)
    text = json.dumps(json.loads(sound["header"].tobytes()) | header)
    np.savez(path, **sound | arrays | {"header": np.frombuffer(text.encode(), np.uint8)})
    refused(path, cause)


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "other.npz"
    for content in (b"", b"XXXX\n"):
        path.write_bytes(content)
        refused(path, "neither")
    np.savez(path, values=np.ones(3))
    refused(path, "neither")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("header.npy", bytes(65_000_000))
    refused(path, "65,000,000 bytes", LimitError)
    with pytest.raises(FileNotFoundError):
        Generator.load(tmp_path / "absent.npz")


def test_a_pickle_runs_no_code(tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "netG.pth").write_bytes(pickle.dumps(MakesAFile()))
    refused(tmp_path / "netG.pth", "something other than weights")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("zipped", [False, True])
def test_views_parameters_and_other_widths_are_read_as_torch_saved_them(tmp_path, zipped):
    numbers = torch.arange(60.0).reshape(3, 4, 5)
    state = torch.nn.BatchNorm1d(2).state_dict(keep_vars=True)
    state |= {"turned": numbers.permute(2, 0, 1), "part": numbers[1:, ::2, 3], "half": numbers.half(), "epoch": 3}
    torch.save(state, path := tmp_path / "state.pth", _use_new_zipfile_serialization=zipped)
    found = read_zipped(zipfile.ZipFile(path), "state/data.pkl") if zipped else read_older(path.read_bytes())
    assert found.pop("epoch") == state.pop("epoch") and list(found) == list(state)
    for name, tensor in state.items():
        np.testing.assert_array_equal(found[name], tensor.detach().numpy(), strict=True)


@pytest.mark.filterwarnings("ignore:.*invalid escape")
def test_a_damaged_description_is_refused_or_harmless(checkpoint):
    sound, rng, refusals = checkpoint.read_bytes(), np.random.default_rng(0), 0
    for place, byte in zip(rng.integers(2000, size=400), rng.integers(256, size=400), strict=True):
        checkpoint.write_bytes(sound[:place] + bytes([byte]) + sound[place + 1 :])
        try:
            assert Generator.load(checkpoint).latent_size >= 1
        except InputError:
            refusals += 1
    assert refusals > 200


def test_a_tensor_cannot_reach_beyond_its_storage(tmp_path):
    torch.save({FIRST: torch.zeros(77)}, path := tmp_path / "netG.pth", _use_new_zipfile_serialization=False)
    path.write_bytes(path.read_bytes().replace(b"KM\x85", b"KN\x85"))  # the shape (77,) becomes (78,)
    refused(path, "damaged")
    with pytest.raises(ValueError, match="buffer"):
        read_older(path.read_bytes())


def test_a_file_cut_anywhere_is_refused(checkpoint, tmp_path):
    Generator.load(checkpoint).save(tmp_path / "own.npz")

    @given(st.sampled_from([checkpoint.read_bytes(), (tmp_path / "own.npz").read_bytes()]), st.floats(0.001, 0.999))
    def check(content, share):
        (tmp_path / "cut").write_bytes(content[: int(share * len(content))])
        refused(tmp_path / "cut", "cut short")

    check()
