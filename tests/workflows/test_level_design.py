import json

import numpy as np
import pytest
from PIL import Image

from playbench.agents import rollout, solve
from playbench.errors import InputError, ObjectiveError, OverwriteError
from playbench.levels import Generator, Level
from playbench.suites import measure
from playbench.workflows import design_level
from support import replayed


def test_the_default_is_a_beatable_level_with_unusually_many_jumps(tmp_path):
    design = design_level(budget=1000)
    design.save(tmp_path)
    level, result = Level.load(tmp_path / "level.txt"), json.loads((tmp_path / "result.json").read_text())

    generator = Generator.builtin()
    usual = [measure(generator.level(x), "jumps") for x in np.random.default_rng(0).uniform(-1, 1, (200, 10))]
    assert result["wishes"][0]["value"] == rollout(level).result.jumps > np.quantile(usual, 0.95)
    assert level == generator.level(result["x"]) and solve(level).verdict == "solved"
    assert dict(replayed(level, result["actions"]).result()) == dict(design.playthrough.result)
    assert (result["met"], result["evaluations"], result["generator_sha256"]) == (True, 1000, generator.sha256)
    with Image.open(tmp_path / "playthrough.gif") as gif:
        assert gif.n_frames == len(result["actions"]) + 1
    assert len(list(tmp_path.iterdir())) == 5


def test_several_wishes_at_once(tmp_path):
    design = design_level(
        maximize="jumps", require=["4 <= enemies <= 6", "scared.died", "scared.completion > 0.5"], budget=1000
    )
    scared = rollout(design.level, "scared").result
    assert design.unmet == []
    assert 4 <= sum(map(design.level.to_text().count, "gGkKrRyYT")) <= 6
    assert scared.status == 2 and scared.completion > 0.5
    design.save(tmp_path)


def test_a_satisfied_search_ends_early():
    design = design_level(target={"gaps": 3}, segments=2)
    assert (measure(design.level, "gaps"), design.level.width) == (3, 2 * 28 + 30)
    assert design.search.evaluations < 1000


def test_a_wish_that_cannot_be_met_is_named_and_the_level_still_beatable(tmp_path):
    design = design_level(require=["widest_gap >= 25", "gaps >= 1"], budget=500)
    assert design.unmet == ["widest_gap >= 25"]
    assert solve(design.level).verdict == "solved"
    assert "widest_gap >= 25  NO " in str(design)
    design.save(tmp_path)


def test_a_level_wished_unbeatable_is_not_solved():
    for seed in range(2):
        design = design_level(require="not beatable", seed=seed)
        assert design.unmet == [] and not solve(design.level)


def test_the_reported_values_are_those_of_the_saved_file():
    names = ["density", "negativeSpace", "positionDistribution", "ground"]
    for seed in range(8):
        design = design_level(maximize=["pipes", *names], segments=2, budget=32, seed=seed)
        saved = Level.parse(design.level.to_text())
        assert [report.value for report in design.wishes[1:-1]] == [measure(saved, name) for name in names]


def test_functions_of_ones_own(tmp_path):
    design = design_level(maximize=lambda level: level.to_text().count("o"), beatable=False, budget=300)
    assert design.wishes[0].value == measure(design.level, "coins") > 0
    design.save(tmp_path)
    with pytest.raises(ObjectiveError, match=r"KeyError: 'lava' \(test_level_design.py, line \d+"):
        design_level(maximize=lambda level: {}["lava"])


def test_an_interrupted_search_resumes_to_the_same_level(tmp_path):
    def interrupt(done, budget):
        if done > 100:
            raise KeyboardInterrupt

    settings = {"maximize": "enemies", "budget": 300, "checkpoint": tmp_path / "search"}
    with pytest.raises(KeyboardInterrupt):
        design_level(**settings, progress=interrupt)
    resumed, unbroken = design_level(**settings), design_level(maximize="enemies", budget=300, workers=1)
    assert np.array_equal(resumed.search.values, unbroken.search.values) and resumed.level == unbroken.level
    with pytest.raises(InputError, match="was made with"):
        design_level(**settings | {"maximize": "coins"})


def test_an_edited_function_does_not_inherit_a_checkpoint(tmp_path):
    design_level(maximize=lambda level: 1, budget=40, checkpoint=tmp_path / "search")
    with pytest.raises(InputError, match="was made with"):
        design_level(maximize=lambda level: 2, budget=40, checkpoint=tmp_path / "search")


def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path):
    (tmp_path / "search.png").write_text("mine")
    with pytest.raises(OverwriteError):
        design_level(budget=10).save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
