import asyncio
import gzip
import json
import random
from dataclasses import replace

import pytest

from support.data import DATA
from support.fakes import WatchedDevice
from vocoloco.engine import stored_tuning
from vocoloco.gpu.runtime.device import Adapter
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.gpu.runtime.tiles import DirectTile
from vocoloco.gpu.runtime.variants import HARDWARE, SOFTWARE
from vocoloco.gpu.tuning import candidates, tuner
from vocoloco.gpu.tuning.candidates import Candidate
from vocoloco.gpu.tuning.trials import TRIALS
from vocoloco.hosts.native.store import DiskStore
from vocoloco.types.errors import GpuError

SOUND = Candidate("wide_gemm", "sound", DirectTile(across=8, down=1, rows=2, quads=1))
# Its kernel computes one row of the two that the grid expects of it.
WRONG = Candidate("wide_gemm", "wrong", DirectTile(across=8, down=2, rows=1, quads=1))
TOO_LARGE = Candidate("wide_gemm", "too large", DirectTile(across=4096, down=1, rows=1, quads=1))


@pytest.fixture
def fresh(device):
    """The shared device, taken for a software one so that the tests are alike everywhere."""
    return Gpu(WatchedDevice(device, is_software=True))


def fix_race(monkeypatch, default_seconds):
    async def race(_gpu, _trial, entrants):
        return {variants: default_seconds if variants == SOFTWARE else 1.0 for variants in entrants}

    monkeypatch.setattr(tuner, "race", race)


@pytest.mark.parametrize(("default_seconds", "winners"), [(2.0, [SOUND]), (1.05, []), (0.5, [])])
def test_only_a_correct_and_clearly_faster_candidate_wins(fresh, monkeypatch, default_seconds, winners):
    fix_race(monkeypatch, default_seconds)
    assert asyncio.run(tuner.tune(fresh, [WRONG, TOO_LARGE, SOUND])) == winners


class Simulated(WatchedDevice):
    """Runs nothing. A dispatch takes the time that its kernel is given, and each wait a few milliseconds more."""

    def __init__(self, device, tick, slowness):
        super().__init__(device, is_software=True)
        self.now, self._tick, self._slowness = 0.0, tick, slowness
        self._programs, self._random = [], random.Random(0)

    def clock(self):
        self.now += 1e-5
        return self.now // self._tick * self._tick

    async def compile(self, source, _access):
        return round(100 * (self._slowness if "@workgroup_size(8)" in source else 1))

    def create_program(self, commands, _params):
        self._programs.append(int.from_bytes(commands[:4], "little") * 1e-6)
        return -len(self._programs)

    def submit(self, program, start, stop):
        self.now += self._programs[-program - 1] * (stop - start)

    async def wait(self, leave):
        self.now += self._random.uniform(0.001, 0.003)


@pytest.mark.parametrize("tick", [1e-4, 1e-3, 1 / 60], ids=["Chrome", "Firefox", "resisting fingerprinting"])
@pytest.mark.parametrize("slowness", [0.85, 1.0, 1.2])
def test_the_race_is_fair_on_a_coarse_clock(device, monkeypatch, tick, slowness):
    simulated, other = Simulated(device, tick, slowness), replace(SOFTWARE, wide_gemm=DirectTile(16, 1, 8, 1))
    monkeypatch.setattr(tuner, "perf_counter", simulated.clock)
    gpu = Gpu(simulated)
    seconds = asyncio.run(tuner.race(gpu, tuner.trials_for(gpu)["wide_gemm"], [SOFTWARE, other]))
    assert seconds[SOFTWARE] / seconds[other] == pytest.approx(slowness, abs=0.06)


def test_a_wrong_default_gives_way_or_is_reported(fresh, monkeypatch):
    monkeypatch.setattr(tuner, "defaults_for", lambda _: WRONG.applied_to(SOFTWARE))
    assert asyncio.run(tuner.tune(fresh, [SOUND])) == [SOUND]
    with pytest.raises(GpuError, match="wrong results"):
        asyncio.run(tuner.tune(fresh, []))


@pytest.mark.slow
@pytest.mark.parametrize("field", TRIALS)
def test_a_hardware_trial_checks_the_kernels_that_it_times(fresh, field):
    trial = TRIALS[field]

    async def kernels(pose):
        with fresh.workspace() as space:
            return [step.kernel for step in (await space.record(pose(space, 0).op)).dispatches]

    fresh.variants = replace(SOFTWARE, split_tiles=HARDWARE.split_tiles, wide_from_quads=HARDWARE.wide_from_quads)
    assert asyncio.run(kernels(trial.small)) == asyncio.run(kernels(trial.large))
    assert asyncio.run(trial.passes(fresh, fresh.variants))


@pytest.mark.slow
def test_the_whole_hardware_search_runs(device, monkeypatch):
    tuned = Gpu(WatchedDevice(device, is_software=False))
    offered, raced, race = candidates.candidates_for(tuned.device.adapter), [], tuner.race
    monkeypatch.setattr(tuner, "race", lambda *given: raced.extend(given[2][1:]) or race(*given))
    tuned.variants = tuner.with_choices(tuned, asyncio.run(tuner.tune(tuned, offered)))
    assert len(raced) == len(offered), "a candidate failed its known answer"
    assert all(asyncio.run(trial.passes(tuned, tuned.variants)) for trial in TRIALS.values())


def test_the_choice_is_remembered_until_the_adapter_or_the_candidates_change(fresh, monkeypatch, tmp_path):
    async def tune(_gpu, offered):
        runs.append(offered)
        return offered[:1]

    def start(offered, store=tmp_path):
        monkeypatch.setattr(stored_tuning, "candidates_for", lambda _: offered)
        fresh.variants = SOFTWARE
        asyncio.run(stored_tuning.apply_tuning(fresh, DiskStore(store)))
        assert fresh.variants.wide_gemm == SOUND.value
        return len(runs)

    runs = []
    monkeypatch.setattr(stored_tuning, "tune", tune)
    assert [start([SOUND]), start([SOUND]), start([SOUND, WRONG]), start([SOUND])] == [1, 1, 2, 2]
    fresh.device.adapter = replace(fresh.device.adapter, name="another")
    assert [start([SOUND]), start([SOUND])] == [3, 3]

    files = list((tmp_path / stored_tuning.FOLDER).iterdir())
    for damage, count in ((b"junk", 4), (gzip.compress(json.dumps({"format": 2}).encode()), 5)):
        for file in files:
            file.write_bytes(damage)
        assert [start([SOUND]), start([SOUND])] == [count, count]
    assert start([SOUND], store=files[0] / "not a folder") == 6


def test_a_remembered_choice_that_now_gives_wrong_answers_is_dropped(fresh, monkeypatch, tmp_path):
    monkeypatch.setattr(stored_tuning, "candidates_for", lambda _: [WRONG])
    with monkeypatch.context() as before_the_new_driver:
        before_the_new_driver.setattr(stored_tuning, "tune", lambda *_: asyncio.sleep(0, [WRONG]))
        assert asyncio.run(stored_tuning.apply_tuning(fresh, DiskStore(tmp_path))).choices == [WRONG]
    assert asyncio.run(stored_tuning.apply_tuning(fresh, DiskStore(tmp_path))).choices == []
    assert fresh.variants == SOFTWARE


def test_a_record_of_format_1_is_read():
    stored = gzip.decompress((DATA / "tuning-v1.json.gz").read_bytes())
    offered = [Candidate("wide_gemm", "subgroups, 8 rows", None), SOUND]
    assert stored_tuning.parse_tuning(stored, offered).choices == offered[:1]


def test_a_software_adapter_never_chooses_for_a_gpu_or_rounds():
    features = frozenset(candidate.needs for candidate in candidates.FOR_HARDWARE if candidate.needs)
    assert candidates.candidates_for(Adapter("", False, features)) == list(candidates.FOR_HARDWARE)
    assert {candidate.field for candidate in candidates.candidates_for(Adapter("", True, features))} == {"wide_gemm"}
    assert not any(candidate.needs for candidate in candidates.candidates_for(Adapter("", False)))
