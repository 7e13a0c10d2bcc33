"""The voice library: a folder of voice files, each named after its voice."""

import unicodedata
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Protocol

import numpy as np

from vocoloco.models import require_model_of_preset
from vocoloco.studio.projects.files import MAX_NAME_BYTES, file_stem
from vocoloco.types.errors import InputError
from vocoloco.types.voice import SUFFIX, UnknownVoiceError, Voice, pack_voice, unpack_voice

MAX_NAME_CHARACTERS = 60


class Folder(Protocol):
    """Small files. Every method raises StorageError when the disk fails."""

    async def names(self) -> list[str]: ...

    async def read(self, name: str) -> bytes: ...

    async def write(self, name: str, content: bytes) -> None:
        """Whole or not at all, even if the process is killed."""

    async def remove(self, name: str) -> None: ...


class TakenNameError(InputError):
    pass


class VoiceLibrary:
    """Names differ by more than their case, since some file systems would take two such for one."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    async def names(self) -> list[str]:
        files = await self._folder.names()
        return sorted((file.removesuffix(SUFFIX) for file in files if file.endswith(SUFFIX)), key=_comparable)

    async def find(self, name: str) -> str | None:
        """The name as it is stored."""
        return next((stored for stored in await self.names() if _comparable(stored) == _comparable(name)), None)

    async def get(self, name: str) -> Voice:
        stored = await self.require(name)
        return replace(unpack_voice(await self._folder.read(stored + SUFFIX), stored + SUFFIX), name=stored)

    async def get_or_preset(self, name: str) -> Voice | str:
        """A voice of the library, or else the name itself, if it is a preset or a blend."""
        if await self.find(name):
            return await self.get(name)
        require_model_of_preset(name, await self.names())
        return name

    async def add(self, voice: Voice) -> None:
        await self.require_free(voice.name)
        await self._folder.write(voice.name + SUFFIX, pack_voice(voice))

    async def update(self, voice: Voice) -> str | None:
        """Finds it by its clip, since it may have been renamed or removed meanwhile. Gives the name that it has now."""
        for name in sorted(await self.names(), key=lambda name: name != voice.name):
            with suppress(InputError):
                stored = await self.get(name)
                if stored.text == voice.text and np.array_equal(stored.clip.samples, voice.clip.samples):
                    await self._folder.write(name + SUFFIX, pack_voice(replace(voice, name=name)))
                    return name
        return None

    async def add_beside(self, voice: Voice) -> str:
        """Adds an imported voice under its own name, or a numbered one if that is taken."""
        stem = name = file_stem(voice.name[: MAX_NAME_CHARACTERS - 20], "Voice") if _flaw(voice.name) else voice.name
        number = 1
        while await self.find(name):
            number += 1
            name = f"{stem[: MAX_NAME_CHARACTERS - 20].strip()} {number}"
        await self.add(replace(voice, name=name))
        return name

    async def rename(self, name: str, new_name: str) -> None:
        """The new file is written before the old one goes, so the voice is never missing."""
        voice = await self.get(name)
        if _comparable(new_name) == _comparable(name):
            passing = await self.add_beside(voice)  # to some file systems, the two names are one file
            await self.remove(name)
            name = passing
        await self.add(replace(voice, name=new_name))
        await self.remove(name)

    async def remove(self, name: str) -> None:
        await self._folder.remove(await self.require(name) + SUFFIX)

    async def require_free(self, name: str) -> None:
        if flaw := _flaw(name):
            raise InputError(f"A voice's name {flaw}. Choose another.")
        if await self.find(name):
            raise TakenNameError(f"There is already a voice named {name!r}. Choose another name, or remove that one.")

    async def require(self, name: str) -> str:
        if stored := await self.find(name):
            return stored
        guess = "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, await self.names(), 1))
        raise UnknownVoiceError(f"There is no voice named {name[:MAX_NAME_CHARACTERS]!r}.{guess or ' Add it first.'}")


def _flaw(name: str) -> str | None:
    if not name.strip():
        return "cannot be empty"
    if len(name) > MAX_NAME_CHARACTERS or len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        return f"has at most {MAX_NAME_CHARACTERS} characters"
    if file_stem(name, "") != unicodedata.normalize("NFC", name):
        return "is also its file's, so it cannot hold / \\ : * ? \" < > |, or begin or end with a dot or a space"
    return None


def _comparable(name: str) -> str:
    return unicodedata.normalize("NFC", name[:1000]).casefold()
