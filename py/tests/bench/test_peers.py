"""The method of scripts/peers.py, on contenders that are made up. The real peers have an environment of their own."""

import json

import numpy as np
import pytest
from benchmarks.peers import report
from benchmarks.peers.contest import Contender, ContestError, Search, race, require_agreement

EXPECTED = np.linspace(-1, 1, 12)


def contender(name, seconds=1.0, output=EXPECTED, **options):
    return Contender(name, "", lambda: seconds, lambda: output, **options)


@pytest.mark.parametrize("rounds", [False, True])
@pytest.mark.parametrize("output", [1.1 * EXPECTED, np.nan * EXPECTED, EXPECTED[None]])
def test_wrong_outputs_are_refused(output, rounds):
    with pytest.raises(ContestError, match="peer"):
        race([contender("ours"), contender("peer", output=output, rounds=rounds)], EXPECTED, runs=1)


def test_only_rounding_excuses_a_small_error():
    assert require_agreement(contender("f16", output=1.01 * EXPECTED, rounds=True), EXPECTED) == pytest.approx(0.01)
    with pytest.raises(ContestError):
        require_agreement(contender("f32", output=1.01 * EXPECTED), EXPECTED)


def test_speech_may_differ_in_its_phases_but_not_in_its_spectrum_or_length():
    speech = np.random.default_rng(0).standard_normal(12_000)

    def gap(output):
        return require_agreement(contender("peer", output=output, spectrum_rate=24_000), speech)

    assert gap(-speech) == 0
    assert gap(1.1 * speech) == pytest.approx(20 * np.log10(1.1))
    muffled = np.convolve(speech, [0.5, 0.5], "same")
    for wrong in (0.77 * speech, muffled, speech[:-600], np.nan * speech):
        with pytest.raises(ContestError, match="peer"):
            gap(wrong)


def test_search_keeps_the_fastest_that_agrees():
    search = Search(EXPECTED)
    assert not search.offer("wrong", lambda: contender("wrong", 1, output=-EXPECTED))
    with pytest.raises(ContestError, match="LEFT OUT"):
        search.winner()
    for name, seconds in (("slow", 3), ("quick", 2), ("slowest", 4)):
        search.offer(name, lambda name=name, seconds=seconds: contender(name, seconds))
    assert search.winner().name == "quick"


def test_contenders_take_turns_and_are_reported():
    order = []

    def logged(name, seconds):
        return Contender(name, "", lambda: order.append(name) or seconds.pop(), lambda: EXPECTED)

    timings = race([logged("a", [1, 2, 9]), logged("b", [5, 6, 7])], EXPECTED, runs=3)
    assert "".join(order) == "abbaab"
    result = report.Result("work", "adapter", True, timings)
    assert json.loads(report.as_json([result]))[0]["timings"][1]["time_over_ours"] == 3
    assert all(part in report.as_table(result) for part in ("SOFTWARE", "3.00x", "5000.00 to 7000.00"))


def test_each_contender_is_charged_its_own_cpu_time():
    spent = []

    def spending(name, cpu_seconds):
        return Contender(name, "", lambda: spent.append(cpu_seconds) or 1.0, lambda: EXPECTED)

    timings = race([spending("a", 2), spending("b", 9)], EXPECTED, runs=2, cpu_clock=lambda: sum(spent))
    assert [timing.cpu_seconds for timing in timings] == [[2, 2], [9, 9]]
    assert "b: 9.0 s (9.0 to 9.0), 4.50x" in report.as_table(report.Result("work", "adapter", True, timings))
