"""The real app on a static host, with faults.js in its worker and a mock in place of the hub."""

import io
import json
import shutil
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from vocoloco.storage.assets import WEB
from vocoloco_server.site import build

from .hub import mock_hub, pins_of
from .static_host import static_host

SPEAK = "(await engine.speak(given.text ?? 'Hi.', {model: 'omnivoice', steps: 1, seed: 1, duration: 0.2, ...given}))"
_STORED = """
    const models = await (await navigator.storage.getDirectory()).getDirectoryHandle("models", { create: true });
    const found = {};
    for await (const folder of models.values()) {
      for await (const file of folder.name.startsWith(given) ? folder.values() : []) {
        const hash = await crypto.subtle.digest("SHA-256", await (await file.getFile()).arrayBuffer());
        found[`${folder.name}/${file.name}`] = new Uint32Array(hash).join();
      }
    }
    return found;"""


@dataclass
class FaultySite:
    url: str
    folder: Path
    hub: object

    def start_with(self, **faults):
        (self.folder / "faults.json").write_text(json.dumps(faults))


@contextmanager
def faulty_site(scratch, model):
    """The hub publishes the folder `model` as OmniVoice. Time-outs are cut to a second or less."""
    web = shutil.copytree(WEB, scratch / "web")
    shutil.copy(Path(__file__).with_name("faults.js"), web)
    _edit(web / "worker.js", "import { bootPython }", 'import "./faults.js";\nimport { bootPython }')
    _edit(web / "worker/fetch-bridge.js", "STALL_MILLISECONDS = 60_000", "STALL_MILLISECONDS = 2000")
    _edit(web / "worker/boot.js", "  return pyodide;", "  globalThis.pyodide = pyodide;\n  return pyodide;")

    with mock_hub(model, redirects=True) as hub:
        policy = build.PAGE_POLICY.replace("connect-src", f"connect-src {hub.url} {hub.cdn_url}")
        with mock.patch.multiple(build, PAGE_POLICY=policy, python_bundle=mock.Mock(return_value=_bundle(hub))):
            files = build.make_build(web).files | {"models.json": b"{}"}
        for path, content in files.items():
            (scratch / "site" / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / "site" / path).write_bytes(content)
        with static_host(scratch / "site") as host:
            site = FaultySite(host.url, scratch / "site", hub)
            site.start_with()
            yield site


def stored_files(opened, model="omnivoice"):
    """A hash of each file that the browser has stored for a model."""
    return opened.run(_STORED, model)


def _edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def _bundle(hub):
    additions = {
        "vocoloco/weights/catalogue.py": f"""
HUB = {hub.url!r}
for name in ("omnivoice", "omnivoice-int8"):
    CATALOGUE[name] = replace(CATALOGUE[name], files={pins_of(hub.folder)!r})
""",
        "vocoloco/weights/fetch/download.py": "PATIENT_SECONDS = [seconds / 100 for seconds in PATIENT_SECONDS]\n",
        # Or short lines would be merged, and would wait for a whole sentence to make up their speaker.
        "vocoloco/models/omnivoice/model.py": "_SHORT_SECONDS = 0\n",
    }
    edited = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(build.python_bundle())) as original, zipfile.ZipFile(edited, "w") as archive:
        for name in original.namelist():
            archive.writestr(name, original.read(name) + additions.get(name, "").encode())
    return edited.getvalue()
