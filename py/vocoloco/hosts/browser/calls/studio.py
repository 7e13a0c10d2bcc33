"""The studio's calls, over its stores (docs/reference/formats.md)."""

from vocoloco.engine.async_engine import AsyncEngine
from vocoloco.hosts.browser.calls.dubbing import DubbingCalls
from vocoloco.hosts.browser.calls.exports import ExportCalls
from vocoloco.hosts.browser.calls.narration import NarrationCalls
from vocoloco.hosts.browser.calls.projects import OpenProjects, ProjectCalls
from vocoloco.hosts.browser.calls.transcripts import TranscriptCalls
from vocoloco.hosts.browser.calls.voices import VoiceCalls
from vocoloco.hosts.browser.files import OpfsFolder, Scratch
from vocoloco.hosts.browser.store import OpfsStore
from vocoloco.studio.voices.library import VoiceLibrary


def studio_calls(engine: AsyncEngine, scratch: Scratch) -> tuple[object, ...]:
    projects, voices = OpenProjects(OpfsStore("projects")), OpfsFolder("voices")
    return (
        VoiceCalls(engine, voices),
        ProjectCalls(projects, scratch),
        NarrationCalls(engine, projects, VoiceLibrary(voices)),
        DubbingCalls(engine, projects, VoiceLibrary(voices), scratch),
        TranscriptCalls(engine, projects),
        ExportCalls(engine, projects, scratch),
    )
