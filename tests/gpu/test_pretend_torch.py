"""The pretended card must refuse what a real one refuses, or the tests that use it would show nothing."""

import copy
import io

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from pretend_torch import CARD, pretend_cuda  # noqa: E402


@pytest.fixture
def card():
    with pretend_cuda() as card:
        yield card


def test_results_and_views_stay_on_the_card_and_crossings_are_counted_copies(card):
    host = np.arange(6, dtype=np.int32)
    for there in (torch.as_tensor(host, device="cuda"), torch.from_numpy(host).cuda(), torch.from_numpy(host).to(CARD)):
        there += 1
        assert there.data_ptr() % 256 == 0
        assert there.to("cuda") is torch.as_tensor(there, device=CARD) is there
        for result in (there[1:], there * torch.tensor(2), there.to(torch.int64), *there.max(0), copy.deepcopy(there)):
            assert result.device == CARD
    assert (card.uploads, card.downloads, host[0]) == (72, 0, 0)
    there.cpu().zero_()
    assert there.tolist() == there.numpy(force=True).tolist() == [1, 2, 3, 4, 5, 6]
    assert (there[0].item(), card.downloads) == (1, 76)
    assert torch.empty(2, dtype=torch.uint8, device="cuda").tolist() == [0xA5, 0xA5]


def test_it_mixes_host_and_card_only_where_cuda_does(card):
    there, here, index = torch.zeros(3, device="cuda"), torch.ones(3), np.array([0, 1, 2])
    there[:] = here
    there[index] = there[torch.from_numpy(index)]
    assert not here.copy_(there).is_cuda
    for mistake in (
        there.numpy,
        lambda: np.asarray(there),
        lambda: there + here,
        lambda: torch.cat([there, here]),
        lambda: torch.tensor(0.0).add_(there[0]),
        lambda: here[there.long()],
        lambda: there.__setitem__(index, here),
        lambda: torch.zeros(1, device="cuda:1"),
    ):
        with pytest.raises((TypeError, RuntimeError), match="device"):
            mistake()


def test_a_network_learns_there_and_its_file_remembers_the_card():
    file = io.BytesIO()
    with pretend_cuda():
        network = torch.nn.Linear(2, 1).to("cuda")
        optimiser = torch.optim.Adam(network.parameters())
        network(torch.ones(4, 2, device="cuda")).sum().backward()
        optimiser.step()
        assert network.weight.grad.device == optimiser.state[network.weight]["exp_avg"].device == CARD
        torch.save(network.state_dict(), file)
        for place, expected in ((None, "cuda"), ("cpu", "cpu"), (CARD, "cuda")):
            assert torch.load(io.BytesIO(file.getvalue()), map_location=place)["bias"].device.type == expected
    assert network.weight.device.type == "cpu"


def test_streams_switch(card):
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        assert torch.cuda.current_stream().cuda_stream == stream.cuda_stream != 0
    assert torch.cuda.current_stream().cuda_stream == 0
