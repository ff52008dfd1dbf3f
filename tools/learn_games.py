"""Learn what the agent "layered" ships for each game, from our own content only. It takes about a minute."""

import sys

from playbench.agents.general import learn
from playbench.agents.general.roster import SHIPPED
from playbench.envs.cards import Cards
from playbench.envs.mario.general import Mario
from playbench.envs.motif import Motif
from playbench.envs.ptsp import Ptsp
from playbench.envs.rectangle import Rectangle
from playbench.levels import corpus
from playbench.levels.ptsp_map import MAP_NAMES, PtspMap
from playbench.levels.rectangle_level import RectangleLevel

LESSONS = {
    "cards": (lambda: [Cards()], 3_000_000),
    "motif": (lambda: [Motif()], 300_000),
    "ptsp": (lambda: [Ptsp(PtspMap.builtin(name)) for name in MAP_NAMES], 1_000_000_000),
    "rectangle": (lambda: [Rectangle(RectangleLevel.builtin(number)) for number in range(1, 9)], 30_000_000),
    "mario": (lambda: [Mario(level) for level in corpus.load("overworld")], 30_000_000),
}

for name in sys.argv[1:] or LESSONS:
    content, effort = LESSONS[name]
    knowledge = learn(content(), effort=effort)
    knowledge.save(SHIPPED / f"{name}.json", overwrite=True)
    print(knowledge, end="\n\n")
