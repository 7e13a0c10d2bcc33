"""The queue: crowds, and clients that leave or do not read."""

import asyncio
import http.client
import json
import os
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import openai
import pytest

from support.api import ENDLESS, QUICK, api_server, refusal
from vocoloco.hosts.native.host import NativeHost
from vocoloco_server.api import exchange
from vocoloco_server.api.errors import ApiError
from vocoloco_server.api.worker import Worker

SPEECH = ("POST", "/v1/audio/speech")
PLACES = 5


@contextmanager
def busy(api):
    """While a job of several minutes has the GPU."""
    since = len(api.log)
    with api.begin(*SPEECH, ENDLESS) as connection, connection.getresponse() as reply:
        assert reply.read(100)
        yield
    api.logged("200 upload", since)


def test_a_full_queue_refuses_at_once_and_empties_when_its_clients_leave(api):
    since = len(api.log)
    with busy(api):
        assert refusal(api.speak, language="Klingon")[2] == "language"  # bad input does not wait its turn
        api.logged("invalid_value", since)
        with ExitStack() as waiting:
            for _ in range(PLACES - 2):
                waiting.enter_context(api.begin(*SPEECH, ENDLESS))
            waiting.enter_context(api.begin(*SPEECH, Content_Length="50"))  # an upload that has stalled
            assert api.ask("GET", "/healthz") == api.ask("GET", "/v1/voices") == (200, None)
            with api.begin("POST", "/v1/voices", Content_Length="50000000") as connection:
                reply = connection.getresponse()
                assert (reply.status, json.load(reply)["error"]["code"]) == (503, "queue_full")
                assert 1 <= int(reply.headers["Retry-After"]) <= 60
            assert refusal(api.speak) == (openai.InternalServerError, "queue_full", None)
        assert not any("compute=" in line for line in api.logged("ended=disconnected", since, PLACES - 1))
    assert api.speak()  # which would take minutes, had any of them run on


def test_a_client_that_does_not_read_holds_neither_the_gpu_nor_a_place(api):
    # 14 MB of silence, which is more than the sockets between the two can hold.
    hoard = QUICK | dict(input="Oh. [pause 30s] " * 10, response_format="pcm")
    with api.begin(*SPEECH, hoard) as connection, connection.getresponse() as unread:
        assert api.speak()
        with ThreadPoolExecutor(PLACES) as pool:
            assert all(pool.map(lambda seed: api.speak(seed=seed), range(PLACES)))
        assert len(unread.read()) > 300 * 48000


def crowd(api, first_seed):
    """The speech of those of 50 simultaneous requests that got any, by seed."""

    def attempt(seed):
        try:
            return api.speak(seed=seed, response_format="pcm")
        except openai.InternalServerError as error:
            return error

    seeds = range(first_seed, first_seed + 50)
    with ThreadPoolExecutor(50) as pool:
        attempts = pool.map(attempt, seeds)
        assert api.ask("GET", "/healthz") == (200, None)
        results = dict(zip(seeds, attempts, strict=True))
    refused = [result for result in results.values() if not isinstance(result, bytes)]
    assert all((error.code, "retry-after" in error.response.headers) == ("queue_full", True) for error in refused)
    assert PLACES <= 50 - len(refused) < 50
    return {seed: result for seed, result in results.items() if isinstance(result, bytes)}


def holdings(api):
    """Resident megabytes, and open files that are not connections."""
    process = Path(f"/proc/{api.process.pid}")
    files = [name for name in map(os.path.realpath, (process / "fd").iterdir()) if "socket:" not in name]
    return int(re.search(r"VmRSS:\s+(\d+)", (process / "status").read_text())[1]) / 1000, len(files)


def test_each_of_50_gets_its_own_speech_or_a_refusal(api):
    served = crowd(api, 100)
    assert len(set(served.values())) == len(served)
    assert served == {seed: api.speak(seed=seed, response_format="pcm") for seed in served}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("crowds", [1, pytest.param(30, marks=pytest.mark.slow)])
def test_memory_is_flat_after_crowds(api, crowds):
    crowd(api, 0)
    megabytes, files = holdings(api)
    for number in range(crowds):
        crowd(api, 50 * number)
    print(f"{megabytes:.0f} MB before {crowds} crowds, and {holdings(api)[0]:.0f} MB after")
    assert holdings(api)[0] < megabytes + 15
    assert holdings(api)[1] <= files


def test_unread_answers_cannot_pile_up_without_end():
    async def receive():
        return {"type": "http.request", "body": b"{}"}

    async def answer():
        yield b"never sent"

    async def hoard():
        worker, unread = Worker(NativeHost(), max_queue=0), []
        with suppress(ApiError):
            while len(unread) < 100:
                request = exchange.Exchange({"type": "http", "headers": []}, receive, None)
                await worker.admit_json(request, [])
                unread += [request async for _ in worker.run(request, answer())]
        await unread[0].cleanup.aclose()
        await worker.admit_json(request, [])
        return len(unread)

    assert asyncio.run(hoard()) == 32


def test_an_upload_that_stalls_is_given_up(monkeypatch):
    async def read():
        scope = {"type": "http", "headers": []}
        return await anext(exchange.Exchange(scope, asyncio.Event().wait, None).body(100))

    monkeypatch.setattr(exchange, "_UPLOAD_PATIENCE_SECONDS", 0.01)
    with pytest.raises(ApiError) as raised:
        asyncio.run(read())
    assert raised.value.status == 408


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_stopping_the_server_refuses_what_waits_and_breaks_off_what_runs():
    with api_server() as api, api.begin(*SPEECH, ENDLESS) as running, running.getresponse() as cut_short:
        with api.begin(*SPEECH, ENDLESS) as waiting:
            assert api.ask("GET", "/healthz") == (200, None)
            api.process.send_signal(signal.SIGINT)
            assert json.load(waiting.getresponse())["error"]["code"] == "shutting_down"
        with pytest.raises(http.client.IncompleteRead):
            cut_short.read()
        assert api.process.wait() == 130
        api.logged("ended=shutting_down", 0, count=2)
    assert "Traceback" not in "".join(api.log)
