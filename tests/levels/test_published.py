"""Published generators from a folder, the cache, or a server. A stand-in takes the checkpoint's place, on loopback."""

import csv
import hashlib
import http.server
import io
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from playbench.errors import InputError
from playbench.levels import Generator, published
from playbench.levels.published import Checkpoint, DownloadError, load_published
from support import SHARED, needs_shared, run_python

KEY, PATH = ("overworld", 10, 1), "overworld-10-5000/netG_epoch_4999_5641.pth"
REAL = SHARED / "gbea/generators"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        self.end_headers()
        try:
            for chunk in self.server.chunks:
                self.wfile.write(chunk)
        except OSError:
            pass

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Every test has its own cache, and no address but this one."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status, server.chunks = [], 200, []
        monkeypatch.setenv("PLAYBENCH_GENERATORS_URL", f"http://127.0.0.1:{server.server_port}/GAN/")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("PLAYBENCH_CACHE", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def content(server, monkeypatch):
    random = torch.Generator().manual_seed(1)
    state = {
        "main.initial.10-4.convt.weight": torch.randn(10, 4, 16, 16, generator=random),
        "main.initial.4.batchnorm.weight": torch.ones(4),
        "main.initial.4.batchnorm.bias": torch.zeros(4),
        "main.final.4-13.convt.weight": torch.randn(4, 13, 4, 4, generator=random),
    }
    torch.save(state, stream := io.BytesIO(), _use_new_zipfile_serialization=False)
    content = stream.getvalue()
    stand_in = Checkpoint(PATH, len(content), hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(published._checkpoints(), KEY, stand_in)
    server.chunks = [content[:1000], content[1000:]]
    return content


@pytest.fixture
def file(content, tmp_path):
    path = tmp_path / "GAN" / PATH
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    return path


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def as_a_later_run(monkeypatch):
    monkeypatch.setattr(published, "_loaded", {})
    monkeypatch.setitem(sys.modules, "torch", None)


def test_a_folder_is_only_read_and_later_runs_need_no_torch(file, server, tmp_path, monkeypatch):
    expected = Generator.load(file).sha256
    gan = load_published(*KEY, tmp_path / "GAN", download=True)
    assert (gan.sha256, gan.origin["published"]) == (expected, PATH)
    assert files_in(tmp_path / "GAN") == [file] and not server.asked
    as_a_later_run(monkeypatch)
    assert load_published(*KEY, tmp_path / "GAN").origin == gan.origin
    assert load_published(*KEY).sha256 == expected


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize(("end", "cause"), [(b"", "only"), (b"x", "SHA-256"), (b"xx", "more than")])
def test_another_file_in_the_folder_is_refused(file, content, tmp_path, cached, end, cause):
    if cached:
        load_published(*KEY, tmp_path / "GAN")
    other = file.with_name("other")
    other.write_bytes(content[:-1] + end)
    other.replace(file)
    with pytest.raises(InputError, match=f"{file.name} is not the published checkpoint.*{cause}"):
        load_published(*KEY, tmp_path / "GAN", download=True)


def test_nothing_is_downloaded_unasked(content, server, tmp_path):
    with pytest.raises(InputError, match="not in the cache"):
        load_published(*KEY)
    with pytest.raises(InputError, match=f"{PATH} is not in"):
        load_published(*KEY, tmp_path)
    assert not server.asked


def test_a_download_happens_once(file, server, tmp_path, monkeypatch):
    expected = Generator.load(file).sha256
    assert load_published(*KEY, tmp_path / "empty", download=True).sha256 == expected
    as_a_later_run(monkeypatch)
    assert load_published(*KEY, download=True).sha256 == expected
    assert server.asked == [f"/GAN/{PATH}"] and not (tmp_path / "empty").exists()


def slowly(seconds, times):
    for _ in range(times):
        time.sleep(seconds)
        yield b"x"


@pytest.mark.parametrize(
    ("status", "chunks", "cause"),
    [
        (404, lambda content: [content], "404"),
        (200, lambda content: [content[:-1]], "only"),
        (200, lambda content: [content[::-1]], "SHA-256"),
        (200, lambda content: iter(lambda: content, None), "more than its"),
        (200, lambda _: slowly(0.8, 1), "timed out"),
        (200, lambda _: slowly(0.01, 500), "more than 0.5 seconds"),
    ],
)
def test_a_bad_download_leaves_nothing(content, server, tmp_path, monkeypatch, status, chunks, cause):
    monkeypatch.setattr(published, "SILENCE_SECONDS", 0.5)
    monkeypatch.setattr(published, "DOWNLOAD_SECONDS", 0.5)
    server.status, server.chunks = status, chunks(content)
    with pytest.raises(DownloadError, match=cause):
        load_published(*KEY, download=True)
    assert not files_in(tmp_path)


def test_only_the_last_used_stay_in_memory(content, tmp_path, monkeypatch):
    monkeypatch.setattr(published, "KEPT_IN_MEMORY", 2)
    monkeypatch.setattr(published, "_loaded", {})

    def load(cache):
        monkeypatch.setenv("PLAYBENCH_CACHE", str(tmp_path / cache))  # each cache holds a generator of its own
        return weakref.ref(load_published(*KEY, download=True))

    first, second, _, third = map(load, "abac")
    assert [kept() is not None for kept in (first, second, third)] == [True, False, True]
    assert load("b")().sha256 == third().sha256


def test_a_damaged_cache_is_mended(content, tmp_path, monkeypatch):
    expected = load_published(*KEY, download=True).sha256
    [cached] = files_in(tmp_path)
    cached.write_bytes(cached.read_bytes()[:-100])
    monkeypatch.setattr(published, "_loaded", {})
    assert load_published(*KEY, download=True).sha256 == expected == Generator.load(cached).sha256


def test_a_cache_that_cannot_be_written_stops_nothing(file, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert load_published(*KEY, tmp_path / "GAN").sha256 == Generator.load(file).sha256


def test_racing_downloads_leave_one_whole_file(content, tmp_path):
    with ThreadPoolExecutor(6) as pool:
        hashes = set(pool.map(lambda _: load_published(*KEY, download=True).sha256, range(6)))
    [cached] = files_in(tmp_path)
    assert hashes == {Generator.load(cached).sha256}


@pytest.mark.parametrize(
    ("key", "cause"),
    [(("undergrund", 10, 1), "did you mean"), (("overworld", 11, 1), "5, 10, 20"), (("overworld", 10, 8), "1 to 7")],
)
def test_an_unknown_generator_is_named(key, cause):
    with pytest.raises(InputError, match=cause):
        load_published(*key)


@needs_shared
def test_the_table_is_the_published_one():
    rows = list(csv.DictReader((REAL / "generators.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 105
    for row in rows:
        found = published.checkpoint(row["set"], int(row["latent_size"]), int(row["instance"]))
        assert found == (row["path"], int(row["bytes"]), row["sha256"])
        assert published.ADDRESS.endswith(f"{row['repository'].removeprefix('https://github.com')}/{row['commit']}/GAN")


@needs_shared
def test_a_real_checkpoint_needs_no_torch():
    expected = load_published(*KEY, REAL).sha256
    code = f"""import sys
from playbench.levels.published import load_published
print(load_published(*{KEY}, {str(REAL)!r}).sha256, "torch" in sys.modules)"""
    assert run_python(code)[0].split() == [expected, "False"]
