"""A game in words."""

from playbench.envs.toptrumps.game import Game


def describe_table(game: Game, seat: int) -> str:
    """What a seat sees: the latest trick, the scores, and its own top card."""
    deck, lines = game.deck, []
    if trick := game.trick:
        lines.append(f"Trick {game.round}: player {trick.chooser} chose {deck.categories[trick.category]}")
        for player, card in enumerate(trick.cards):
            if card is not None:
                mark = " takes it" if player == trick.taker else ""
                lines.append(f"  player {player}: {deck.names[card]}, {deck.values[card, trick.category]:.12g}{mark}")
    lines.append(f"Scores: {', '.join(map(str, game.scores))}" + (f"; in the pot: {game.pot}" if game.pot else ""))
    if game.over:
        lines.append("A draw" if game.winner is None else f"Player {game.winner} wins")
    elif (card := game.card(seat)) is not None:
        lines.append(f"Player {game.chooser} chooses. Player {seat} holds {deck.names[card]}:")
        for index, (category, lower_wins) in enumerate(zip(deck.categories, deck.lower_wins, strict=True)):
            lines.append(f"  {index} {category}: {deck.values[card, index]:.12g}{' (lower wins)' * bool(lower_wins)}")
    return "\n".join(lines) + "\n"
