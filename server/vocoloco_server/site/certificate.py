"""The certificate that lets other devices use the server: browsers give WebGPU only to HTTPS and localhost."""

import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from vocoloco.types.errors import InputError


@dataclass(frozen=True)
class Certificate:
    chain: Path
    key: Path | None  # None if it is in the same file

    def check(self) -> None:
        """Says what is wrong at once, and not in a traceback after the first start's downloads."""
        key = self.key or self.chain

        def refuse_passphrase() -> NoReturn:
            raise InputError(f"{key} needs a passphrase. Give a key without one: openssl pkey -in {key} -out NEW")

        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.chain, self.key, refuse_passphrase)
        except ssl.SSLError as error:
            if b"BEGIN CERTIFICATE" not in self.chain.read_bytes():
                raise InputError(f"{self.chain} holds no certificate. Give one in PEM format.") from error
            if b"PRIVATE KEY" not in key.read_bytes():
                raise InputError(f"{key} holds no private key. Give one in PEM format with --key.") from error
            cause = (error.reason or "damaged").lower().replace("_", " ")
            raise InputError(
                f"{self.chain} cannot be used with the key in {key} ({cause}). Give a pair that was made together."
            ) from error
