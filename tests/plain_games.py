"""Small games in plain Python, of kinds that the general agents were not tuned on."""

MAZE = """\
#########
#S..#..E#
###.#D###
#K..#...#
###.###.#
#.....T.#
#.#####.#
#.......#
#########""".splitlines()
WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Vault:
    """Fetch the key, pass the door, and avoid the trap. Nothing scores until the exit, 30 steps away."""

    actions = tuple(WAYS)

    def __init__(self, chance):
        self.x, self.y, self.key, self.steps = 1, 1, False, 0
        self.score, self.end = 0, None

    def objects(self):
        return {"player": {"x": self.x, "y": self.y, "key": self.key}, "game": {"steps": self.steps}}

    def legal(self):
        walls = "#" if self.key else "#D"
        return [way for way, (dx, dy) in WAYS.items() if MAZE[self.y + dy][self.x + dx] not in walls]

    def step(self, action, chance):
        self.x, self.y, self.steps = self.x + WAYS[action][0], self.y + WAYS[action][1], self.steps + 1
        here = MAZE[self.y][self.x]
        self.key |= here == "K"
        self.score = 100 - self.steps if here == "E" else 0
        self.end = {"E": "won", "T": "dead"}.get(here, "over" if self.steps == 60 else None)


class Pig:
    """Roll on or bank, for three turns. A 1 loses the turn's pot."""

    actions = ("roll", "bank")

    def __init__(self, chance):
        self.pot = self.turn = self.score = 0
        self.end = None

    def objects(self):
        return {"player": {"pot": self.pot, "bank": self.score}, "game": {"turn": self.turn}}

    def step(self, action, chance):
        if action == "roll" and (die := chance.randint(1, 6)) > 1:
            self.pot += die
            return
        self.score += self.pot * (action == "bank")
        self.pot, self.turn = 0, self.turn + 1
        self.end = "over" if self.turn == 3 else None


class Guess:
    """Call 20 tosses of a coin. Only a cheat scores more than half."""

    actions = ("heads", "tails")

    def __init__(self, chance):
        self.score = self.tosses = 0
        self.end, self.last = None, "none"

    def objects(self):
        return {"coin": {"side": self.last}, "player": {"right": self.score}, "game": {"tosses": self.tosses}}

    def step(self, action, chance):
        self.last, self.tosses = chance.choice(self.actions), self.tosses + 1
        self.score += action == self.last
        self.end = "over" if self.tosses == 20 else None


class Rain:
    """Dodge rocks that start at random, for 40 steps."""

    actions = (-1, 0, 1)

    def __init__(self, chance):
        self.x, self.rocks, self.score, self.end = 2, [], 0, None

    def objects(self):
        return {"player": {"x": self.x}, "rock": [{"x": x, "height": height} for x, height in self.rocks]}

    def step(self, action, chance):
        self.x = min(max(self.x + action, 0), 4)
        self.rocks = [(x, height - 1) for x, height in self.rocks if height] + [(chance.randrange(5), 3)]
        self.score += 1
        self.end = "dead" if (self.x, 0) in self.rocks else "won" if self.score == 40 else None
