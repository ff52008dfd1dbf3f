"""The package as users get it, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

from support import ROOT, run_python


def run(*command, **options):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(source, target):
    # Its dependencies are those of the environment that runs the tests.
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", target, source)
    assert {path.name.partition("-")[0] for path in target.iterdir()} == {"playbench", "bin"}
    where, _ = run_python("import playbench.levels as it; print(it.__file__)", target, PYTHONPATH=str(target))
    assert where.startswith(str(target))


def make_a_level(target, folder):
    command = [target / "bin/playbench", "optimize", "mario", "--out", "out", "--budget", 100, "--json"]
    result = json.loads(run(*command, cwd=folder, env=os.environ | {"PYTHONPATH": str(target)}))
    assert result["beatable"] and (folder / "out/playthrough.gif").stat().st_size > 0


def test_the_wheel_runs_the_main_job(tmp_path):
    # By way of the source distribution, so that both are tested.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert "playbench/py.typed" in zipfile.ZipFile(wheel).namelist()
    install(wheel, tmp_path / "site")
    make_a_level(tmp_path / "site", tmp_path)


def test_installing_from_a_git_url(tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(ROOT, repository, symlinks=True, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        run("git", *command, cwd=repository)
    install(f"git+{repository.as_uri()}", tmp_path / "site")
    make_a_level(tmp_path / "site", tmp_path)


def test_a_workflow_waits_for_no_other():
    code = (
        "import sys, playbench.workflows as w; w.design_level, w.check, w.run_study; "
        "assert not {'matplotlib', 'scipy.stats', 'sklearn', 'pandas'} & set(sys.modules); "
        "assert all(callable(getattr(w, name)) for name in w.__all__)"
    )
    run(sys.executable, "-c", code)
