"""Learn to beat p0 at TopTrumps from wins and losses alone, with Stable-Baselines3. It needs the extra `rl`."""

import argparse
import json
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import PPO

from playbench.agents import play_deck
from playbench.envs.sb3 import make_vec_env
from playbench.levels import Deck

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--out", type=Path, default="toptrumps-ppo", help="a new folder")
parser.add_argument("--deck", type=Path, help="a deck's file, in place of the example deck")
parser.add_argument("--steps", type=int, default=1_000_000, help="to learn from")
parser.add_argument("--episodes", type=int, default=20_000, help="to be judged on")
parser.add_argument("--seed", type=int, default=1, help="of the deals and the learning")
parser.add_argument("--device", default="cpu", help="cuda runs the training games and the model on a GPU")
args = parser.parse_args()
if args.out.exists():
    parser.error(f"{args.out} exists already; choose another --out")
torch.set_num_threads(1)  # the network is too small to gain from more

deck = Deck.load(args.deck) if args.deck else Deck.example()
GAMES = 256  # played at once, each with a seed of its own


def lead_over_p0(player):
    """The share of games won less the share lost, and its 95% interval. All players get the same, unseen deals."""
    winners = play_deck(deck, [player, "p0"], episodes=args.episodes, seed=args.seed + GAMES).winners
    outcomes = (winners == 0).astype(int) - (winners == 1)
    lead, half = outcomes.mean(), 1.96 * outcomes.std(ddof=1) / np.sqrt(len(outcomes))
    return {"won": np.mean(winners == 0), "lost": np.mean(winners == 1), "low": lead - half, "high": lead + half}


model = PPO(
    "MlpPolicy",
    make_vec_env("playbench/TopTrumps-v0", GAMES, deck=deck, opponents="p0", device=args.device),
    learning_rate=lambda share_left: 0.005 * share_left,
    n_steps=16,
    batch_size=1024,
    n_epochs=3,
    gae_lambda=0.8,
    seed=args.seed,
    device=args.device,
)
leads = {"p0": lead_over_p0("p0"), "p4": lead_over_p0("p4"), "untrained": lead_over_p0(model)}
model.learn(args.steps)
leads["trained"] = lead_over_p0(model)

args.out.mkdir(parents=True)
model.save(args.out / "model.zip")
(args.out / "result.json").write_text(json.dumps({"settings": vars(args), "against_p0": leads}, indent=2, default=str))

print(f"Against p0, in {args.episodes:,} games:")
print(f"  {'':<10}{'won':>7}{'lost':>7}  95% interval of the difference")
for name, lead in leads.items():
    print(f"  {name:<10}{lead['won']:7.1%}{lead['lost']:7.1%}  {lead['low']:+.1%} to {lead['high']:+.1%}")
print("It beats p0." if leads["trained"]["low"] > 0 else "That does not show that it beats p0; try more --steps.")
