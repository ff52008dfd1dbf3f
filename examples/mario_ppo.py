"""Train PPO on generated Mario levels with Stable-Baselines3, and judge it on unseen ones. It needs the extra `rl`."""

import argparse
import json
from pathlib import Path

import torch
from stable_baselines3 import PPO

from playbench.agents import evaluate
from playbench.envs.sb3 import Planes, make_vec_env
from playbench.levels import GeneratedLevels, Generator

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--out", type=Path, default="mario-ppo", help="a new folder")
parser.add_argument("--steps", type=int, default=4_000_000, help="to learn from")
parser.add_argument("--games", type=int, default=256, help="played at once")
parser.add_argument("--segments", type=int, default=2, help="a level's length, in 28 columns")
parser.add_argument("--train-levels", type=int, default=5000, help="to learn on")
parser.add_argument("--test-levels", type=int, default=1000, help="to be judged on")
parser.add_argument("--seed", type=int, default=1, help="of the levels and the learning")
parser.add_argument("--device", default="cpu", help="cuda runs the games and the model on a GPU")
args = parser.parse_args()
if args.out.exists():
    parser.error(f"{args.out} exists already; choose another --out")
torch.set_num_threads(1)  # the network is too small to gain from more

gan = Generator.builtin()
seen = GeneratedLevels(gan, args.segments, split="train").take(args.train_levels, args.seed)
unseen = GeneratedLevels(gan, args.segments, split="test").take(args.test_levels, args.seed)

model = PPO(
    "MultiInputPolicy",
    make_vec_env("playbench/Mario-v0", args.games, level=seen, actions="right", frame_skip=3, device=args.device),
    learning_rate=lambda share_left: 0.002 * share_left,
    n_steps=32,
    batch_size=4 * args.games,
    n_epochs=2,
    gamma=0.97,
    gae_lambda=0.9,
    ent_coef=0.01,
    # The grid's values are names, not amounts, so each kind of thing near the player gets a plane of 0s and 1s.
    policy_kwargs={"features_extractor_class": Planes, "net_arch": [64], "activation_fn": torch.nn.ReLU},
    seed=args.seed,
    device=args.device,
    verbose=1,
)
won = {"scared": evaluate(unseen, "scared", device=args.device)["won"]}
# A model knows the actions and the frame skip with which it learns, so it is an agent as it is.
won["untrained"] = evaluate(unseen, model, device=args.device)["won"]
model.learn(args.steps, log_interval=50)
won["trained"] = evaluate(unseen, model, device=args.device)["won"]

args.out.mkdir(parents=True)
model.save(args.out / "model.zip")
result = {"settings": vars(args), "won": {name: share._asdict() for name, share in won.items()}}
(args.out / "result.json").write_text(json.dumps(result, indent=2, default=str))

print(f"Won, of {len(unseen):,} unseen levels, with 95% intervals:")
for name, share in won.items():
    print(f"  {name:<10}{share.mean:6.1%}  ({share.low:.1%} to {share.high:.1%})")
print(f"Watch it: playbench play mario --agent {args.out / 'model.zip'}")
