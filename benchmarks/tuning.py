"""The same search for each racer's fastest settings: python benchmarks/tuning.py RACER [TRIALS]

It changes one or two settings of the best so far, on seeds and incidents that the final race does not use.
"""

import one_core  # noqa: F401

# isort: split
import random
import sys
from dataclasses import replace

import numpy as np
from racers import Judge, Settings, best_reward, race

START = Settings(128, 800, 4, 0.01, 0.02, 0.97, 64, 256_000)
CHOICES = {
    "rows": [64, 128, 256],
    "batch_size": [400, 800, 1600],
    "epochs": [2, 3, 4, 6],
    "learning_rate": [0.005, 0.01, 0.02, 0.03],
    "beta": [0.003, 0.01, 0.02, 0.04],
    "lambd": [0.9, 0.95, 0.97, 1.0],
    "hidden_units": [32, 64],
    "steps": [128_000, 192_000, 256_000, 512_000],
}
SEEDS = (100, 101, 102)
BLOCK = 900


def main(racer: str, trials: str = "30") -> None:
    dice, reward = random.Random(0), best_reward(BLOCK)
    totals: dict[Settings, float] = {}
    candidate = START
    for _ in range(int(trials)):
        total, to_beat = 0.0, min(totals.values(), default=np.inf)
        for done, seed in enumerate(SEEDS, start=1):
            allowed = min(to_beat, 1.5 * to_beat * done / len(SEEDS)) - total
            if total < np.inf:
                total += race(racer, candidate, seed, Judge(BLOCK, reward, allowed)).seconds
        totals[candidate] = total
        print(f"{total / len(SEEDS):6.2f} s  {candidate}", flush=True)
        best = min(totals, key=totals.__getitem__)
        while candidate in totals:
            candidate = replace(best, **{key: dice.choice(CHOICES[key]) for key in dice.sample(list(CHOICES), 2)})
    print("best:", best)


if __name__ == "__main__":
    main(*sys.argv[1:])
