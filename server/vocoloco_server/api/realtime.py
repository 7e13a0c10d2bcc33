"""`/v1/realtime`, as far as reading text aloud, which is how OpenAI's Agents SDK asks for speech.

Each response is a request to `/v1/audio/speech` with the handshake's headers, so it has that route's queue and limits.
"""

import json
from base64 import b64encode
from contextlib import suppress
from typing import Any

from starlette.types import ASGIApp, Message
from starlette.websockets import WebSocket, WebSocketDisconnect

PATH, SAMPLE_RATE = "/v1/realtime", 24_000
_ONLY_SPEECH = "This server only reads text aloud, as PCM. Send session.update, or response.create with input_text."


class Reader:
    def __init__(self, api: ASGIApp, socket: WebSocket) -> None:
        self._api, self._socket = api, socket
        self._output: dict[str, Any] = {"voice": "alloy", "speed": 1}

    async def serve(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the second is Starlette's word for a socket that has closed
            await self._socket.accept()
            await self._tell("session.created", session={"type": "realtime"})
            while (message := await self._socket.receive())["type"] == "websocket.receive":
                try:
                    await self._answer(json.loads(message.get("text") or message["bytes"]))
                except (ValueError, LookupError, TypeError, AttributeError):
                    await self._refuse(_ONLY_SPEECH)

    async def _answer(self, event: Any) -> None:
        match event:
            case {"type": "session.update", "session": dict(session)}:
                output = session.get("audio", {}).get("output", {})
                if output.get("format", {}).get("type", "audio/pcm") != "audio/pcm":
                    raise ValueError("another format")
                self._output |= {name: output[name] for name in self._output if name in output}
                await self._tell("session.updated", session={"type": "realtime"})
            case {"type": "response.create", "response": {"input": list(items)} as response}:
                text = "\n\n".join(part["text"] for item in items for part in item["content"])
                await self._speak({"input": text, "instructions": response.get("instructions", "")})
            case _:
                raise ValueError("another event")

    async def _speak(self, fields: dict[str, Any]) -> None:
        body = json.dumps(fields | self._output | {"model": "tts-1", "response_format": "pcm"}).encode()
        unread, status, refusal, is_whole = [{"type": "http.request", "body": body}], 0, bytearray(), False

        async def receive() -> Message:
            while not unread and (await self._socket.receive())["type"] == "websocket.receive":
                await self._refuse("A response is under way. Wait for response.done.")
            return unread.pop() if unread else {"type": "http.disconnect"}

        async def send(message: Message) -> None:
            nonlocal status, is_whole
            status, piece = message.get("status", status), message.get("body", b"")
            is_whole = "status" not in message and not message.get("more_body")
            if status != 200:
                refusal.extend(piece)
            elif piece:
                with suppress(WebSocketDisconnect):  # which `receive` reports
                    await self._tell("response.output_audio.delta", delta=b64encode(piece).decode())

        headers = [*self._socket.scope["headers"], (b"content-type", b"application/json")]
        request = {"type": "http", "method": "POST", "path": "/v1/audio/speech", "headers": headers}
        await self._api({**self._socket.scope, **request}, receive, send)
        if refusal:
            await self._tell("error", **json.loads(refusal))
        await self._tell("response.done", response={"status": "completed" if is_whole and not refusal else "failed"})

    async def _refuse(self, message: str) -> None:
        await self._tell("error", error={"type": "invalid_request_error", "message": message})

    async def _tell(self, kind: str, **fields: object) -> None:
        await self._socket.send_json({"type": kind, **fields})
