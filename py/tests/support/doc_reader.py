"""Follows a page of the docs as a reader would: in order, in one folder, with any server left running."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import trustme

from vocoloco_server.cli.serve import DEFAULT_PORT
from vocoloco_server.site.build import make_build

from .audio import transcode
from .data import ROOT, clip_path
from .long_recordings import levelled
from .typescript import check_types
from .videos import film

CHAPTER = "# One\n\nIt was a cold day. Nobody came.\n"
FILM = "1\n00:00:00,500 --> 00:00:02,500\nGood morning.\n\n2\n00:00:03,000 --> 00:00:05,000\nWho is there?\n"
_SERVES = re.compile(r"vocoloco( serve\b| --(?!help|version)|\s*$|\s+#)|python3 -m http\.server")


def furnish(folder):
    """The files that examples may take for granted."""
    transcode(clip_path("en-librispeech-6930-75918-0000"), folder / "me.m4a", "m4a")
    transcode(clip_path("en-lj-0008"), folder / "interview.m4a", "m4a")
    (folder / "chapter.txt").write_text(CHAPTER)
    (folder / "film.srt").write_text(FILM)
    film(folder / "film.mp4", 6, speech=levelled("en-lj-0008"))
    certificate = trustme.CA().issue_cert("localhost")
    certificate.cert_chain_pems[0].write_to_path(folder / "studio.pem")
    certificate.private_key_pem.write_to_path(folder / "studio-key.pem")
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "node_modules").symlink_to(ROOT / "node_modules")
    (folder / ".curlrc").write_text("fail-with-body\nsilent\nshow-error\n")


class Reader(ExitStack):
    """`open_page` gives a page of the served studio's origin."""

    def __init__(self, folder, models, open_page):
        super().__init__()
        furnish(folder)
        self._folder, self._open_page = folder, open_page
        self._port, self._exports, self._python = DEFAULT_PORT, "", None
        self._environment = os.environ | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "VOCOLOCO_MODELS": str(models),
            "VOCOLOCO_VOICES": str(folder / "voices"),
            "CURL_HOME": str(folder),
        }

    def run(self, example):
        print(f"{example.place}: {example.code}")
        # The usual port may be a developer's own studio.
        code = example.code.replace(f"localhost:{DEFAULT_PORT}", f"localhost:{self._port}")
        runners = {"sh": self._shell, "python": self._interpret, "js": self._script, "ts": self._check_types}
        runners[example.language](code)

    def _shell(self, command):
        if command.startswith("export "):
            self._exports += f"{command}\n"
        elif _SERVES.match(command):
            self._serve(shlex.split(command.replace("0.0.0.0", "127.0.0.1"), comments=True))
        else:
            assert self._start("bash", "-eo", "pipefail", "-c", self._exports + command).wait() == 0

    def _serve(self, words):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self._port = spare.getsockname()[1]
        words += [f"--port={self._port}", "--no-open"] if words[0] == "vocoloco" else [str(self._port)]
        server = self._start("bash", "-c", f"{self._exports}exec {shlex.join(words)}")
        while True:
            assert server.poll() is None, "the server has stopped"
            with socket.socket() as caller:
                if caller.connect_ex(("127.0.0.1", self._port)) == 0:
                    return
            time.sleep(0.1)

    def _interpret(self, code):
        """A page's Python blocks share one interpreter, which answers each on a line of its own."""
        loop = "import sys\nfor block in sys.stdin: exec(eval(block)); print('\\0', flush=True)"
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._python = self._python or self._start(sys.executable, "-c", loop, **pipes)
        print(ascii(code), file=self._python.stdin, flush=True)
        while (line := self._python.stdout.readline()) != "\0\n":
            assert line, "Python has stopped"
            print(line, end="")

    def _script(self, code):
        (self._folder / "example.mjs").write_text(code)
        if "./vocoloco.js" not in code:
            assert self._start("node", "example.mjs").wait() == 0
            return
        with self._open_page() as opened:
            for file in self._folder.glob("*.*"):
                opened.page.route(f"**/{file.name}", lambda route, _request, path=file: route.fulfill(path=path))
            opened.page.evaluate("async () => { await import('./example.mjs'); }")

    def _check_types(self, code):
        (self._folder / "vocoloco.d.ts").write_bytes(make_build().files["vocoloco.d.ts"])
        (self._folder / "example.mts").write_text(code)
        check_types(self._folder / "example.mts")

    def _start(self, *command, **pipes):
        process = self.enter_context(subprocess.Popen(command, cwd=self._folder, env=self._environment, **pipes))
        self.callback(process.terminate)
        return process
