"""The waiting list in SimPy, patient by patient, with each rule as its source states it."""

import heapq

import simpy


def patients_of(case):
    """(priority, day of request, day of withdrawal) for each."""
    entries = zip(*(each.tolist() for each in vars(case.requests).values()), strict=True)
    return [(priority, asked, leaves) for priority, asked, leaves, count in entries for _ in range(count)]


def waits_in_simpy(patients, capacity, rank, is_static=False):
    """Each patient's wait. `rank(priority, requested, day)` is lowest for whoever goes first."""
    env, waiting, waits = simpy.Environment(), [], [None] * len(patients)

    def patient(number, priority, asked, leaves):
        yield env.timeout(max(asked, 0))
        turn = env.event()
        heapq.heappush(waiting, [rank(priority, asked, env.now), asked, priority, number, turn])
        yield turn if leaves >= len(capacity) else turn | env.timeout(leaves - env.now)
        waits[number] = int(env.now) - asked

    def department():
        yield env.timeout(0.5)
        for day, slots in enumerate(capacity):
            if not is_static:
                waiting[:] = sorted(
                    [rank(priority, asked, day), asked, priority, *rest] for _, asked, priority, *rest in waiting
                )
            while slots and waiting:
                *_, number, turn = heapq.heappop(waiting)
                if waits[number] is None:
                    turn.succeed()
                    slots -= 1
            yield env.timeout(1)

    for number, each in enumerate(patients):
        env.process(patient(number, *each))
    env.process(department())
    env.run(until=len(capacity))
    return [len(capacity) - each[1] if wait is None else wait for each, wait in zip(patients, waits, strict=True)]


def excess_of(patients, waits, targets):
    costs = [(len(targets) - p) * max(0, wait - targets[p]) for (p, _, _), wait in zip(patients, waits, strict=True)]
    return sum(costs) / max(1, len(costs))
