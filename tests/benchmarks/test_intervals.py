"""The gate's statistics, on simulated timings whose truth is known."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from pconv_edge.benchmarks.timing.intervals import (
    LEAST_PAIRS,
    LEAST_TRIMMED,
    LOOKS,
    MOST_PAIRS,
    RISK,
    SHARED_DRIFT,
    around,
    pair_ratio,
    paired_ratio,
    unpaired_ratio,
)

LIMIT = 1.05
ROUNDS, FRAMES = 30, 3


def two_processes(random, slowdown, bursts):
    """Turns on a machine that drifts, with luck for each process, stalled frames and perhaps bursts of load."""
    speed = random.normal(0, 0.15) + np.cumsum(random.normal(0, 0.02, 2 * ROUNDS))
    if bursts:
        speed += np.log(2.5) * (np.cumsum(random.random(2 * ROUNDS) < 0.08) % 2)
    is_candidate = np.isin(np.arange(2 * ROUNDS) % 4, (1, 2))
    sides = []
    for turns, factor in (speed[~is_candidate], 1), (speed[is_candidate], slowdown):
        luck = random.normal(0, 0.012) + (random.random() < 0.02) * 0.15
        times = 10 * factor * np.exp(np.repeat(turns, FRAMES) + luck + random.normal(0, 0.03, ROUNDS * FRAMES))
        sides.append(times + (random.random(len(times)) < 0.02) * 200)
    return sides


def sample_until_clear(draw, most=35):
    ratios = [draw() for _ in range(LEAST_PAIRS - 1)]
    while len(ratios) < most:
        ratios.append(draw())
        found = paired_ratio(ratios, RISK / LOOKS)
        if not found.low <= LIMIT < found.high:
            return "fail" if found.low > LIMIT else "pass"
    return "inconclusive"


def verdicts(slowdown, bursts, times):
    random = np.random.default_rng(0)

    def draw():
        return pair_ratio(*two_processes(random, slowdown, bursts))

    return Counter(sample_until_clear(draw) for _ in range(times))


@pytest.mark.parametrize("bursts", [False, True])
def test_the_same_speed_never_fails_and_mostly_passes(bursts):
    found = verdicts(1, bursts, 150)
    assert found["fail"] == 0
    assert found["pass"] >= 140


@pytest.mark.parametrize("bursts", [False, True])
def test_a_slower_candidate_never_passes_and_mostly_fails(bursts):
    found = verdicts(1.15, bursts, 150)
    assert found["pass"] == 0
    assert found["fail"] >= 146


def test_these_timings_fool_a_plain_threshold():
    random = np.random.default_rng(0)
    means = np.array([np.mean(two_processes(random, 1, True), axis=1) for _ in range(200)])
    assert np.mean(means[:, 1] / means[:, 0] > LIMIT) > 0.2


@pytest.mark.parametrize("measurements", [1, 6])
def test_looking_after_every_pair_and_at_many_measurements_keeps_the_risk(measurements):
    """At the limit itself, any verdict is a wrong one."""
    logs = np.random.default_rng(0).normal(0, 0.05, (3000, measurements, MOST_PAIRS))

    def wrong(risk):
        verdicts = []
        for count in range(LEAST_PAIRS, MOST_PAIRS + 1):
            seen = np.sort(logs[..., :count])
            cut = count // 5 if count >= LEAST_TRIMMED else 0
            kept = seen[..., cut : count - cut]
            spread = seen.clip(kept[..., :1], kept[..., -1:]).std(axis=2, ddof=1)
            margin = stats.t.isf(risk / 2, count - 2 * cut - 1) * spread * np.sqrt(count) / (count - 2 * cut)
            ours = paired_ratio(np.exp(logs[0, 0, :count]), risk)
            assert np.log(ours.high) == pytest.approx(kept[0, 0].mean() + margin[0, 0])
            verdicts.append((np.abs(kept.mean(axis=2)) > margin).any(axis=1))
        return np.any(verdicts, axis=0).mean()

    assert wrong(RISK / measurements / LOOKS) <= RISK < wrong(RISK) / 5


def test_the_trimmed_interval_is_scipys_and_a_few_wild_pairs_do_not_widen_it():
    ratios = np.exp(np.random.default_rng(0).normal(np.log(1.1), 0.015, 15))
    ratios[[1, 3, 4]] = 0.69, 0.75, 1.28
    ours = paired_ratio(ratios, RISK / LOOKS)
    theirs = stats.mstats.trimmed_mean_ci(np.log(ratios), (0.2, 0.2), alpha=RISK / LOOKS)
    assert np.log([ours.low, ours.high]) == pytest.approx(theirs)
    assert ours.low > LIMIT


def test_stored_runs_that_drift_do_not_fail_but_a_far_slower_one_does():
    random = np.random.default_rng(0)

    def run(slowdown):
        return 10 * slowdown * random.uniform(1, 15.7 / 11.4) * np.exp(random.normal(0, 0.03, 5))

    assert not any(unpaired_ratio(run(1), run(1), SHARED_DRIFT, RISK).low > LIMIT for _ in range(300))
    assert sum(unpaired_ratio(run(1), run(2.5), SHARED_DRIFT, RISK).low > LIMIT for _ in range(300)) >= 295


def test_neither_one_process_nor_a_lucky_agreement_is_taken_for_certainty():
    assert around(10, [10], RISK).high > 13
    assert paired_ratio([1.051] * 5, RISK).low < LIMIT
