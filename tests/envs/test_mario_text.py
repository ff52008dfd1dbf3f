from playbench.envs.mario import Button, Game
from playbench.envs.mario.text import describe_game
from support import level_of


def test_a_level_reads_as_its_file_but_keeps_its_secrets():
    level = level_of("-----------", "-CUL12Q@o%-", "------<>B|-", "M-k-#-[]b|F", "XXXXXXXXXXX")
    assert describe_game(Game(level, mode=2, timer=0)).splitlines() == [
        "coins 0   jumps 0   time -   fire",
        "-----------",
        "-SSS--??o%F",
        "M-----<>B|F",
        "M-k-#-[]b|F",
        "XXXXXXXXXXX",
    ]


def test_the_view_follows_the_player_to_the_end():
    game = Game(level_of(*["-" * 60] * 18, "M" + "-" * 57 + "F-", "X" * 60))
    while game.status == 0:
        game.step(Button.RIGHT | Button.SPEED)
        status, *rows = describe_game(game).splitlines()
        assert [len(row) for row in rows] == [16] * 16 and "M" in rows[-2] and rows[-1] == "X" * 16
    assert status.endswith("small   won")
