"""What the page may load and connect to, and the headers that say so."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "worker-src 'self' blob:",  # the MP3 and AAC encoders start their own
    "style-src 'self'",
    "img-src 'self' blob:",  # a book's cover
    "manifest-src 'self'",
    "media-src blob:",
    "connect-src 'self' https://huggingface.co https://*.huggingface.co https://*.hf.co",
    "base-uri 'none'",
    "form-action 'none'",
)
# The page repeats this in a <meta> tag, for hosts that send no headers. Such a tag cannot forbid framing.
PAGE_POLICY = "; ".join(_POLICY)

HEADERS = {
    "Content-Security-Policy": f"{PAGE_POLICY}; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Always revalidated, so that an upgrade is noticed at once.
    "Cache-Control": "no-cache",
}


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers)
