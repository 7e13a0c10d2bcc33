import ssl
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from support.server import serving


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("certificates"), trustme.CA()
    issued = authority.issue_cert("localhost")
    for name, pem in {
        "authority": authority.cert_pem,
        "certificate": issued.cert_chain_pems[0],
        "key": issued.private_key_pem,
        "both": issued.private_key_and_cert_chain_pem,
        "other-key": authority.private_key_pem,
    }.items():
        pem.write_to_path(folder / name)
    locked = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"word")
    )
    (folder / "locked-key").write_bytes(locked)
    return folder


@pytest.mark.parametrize("options", ["--certificate=certificate --key=key", "--certificate=both"])
def test_it_serves_https_to_a_client_that_trusts_the_certificate(files, options):
    client = build_opener(
        ProxyHandler({}), HTTPSHandler(context=ssl.create_default_context(cafile=files / "authority"))
    )
    with serving(*options.split(), cwd=files) as url, client.open(url) as response:
        assert url.startswith("https://localhost:")
        assert b"<title>VocoLoco</title>" in response.read()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--certificate=missing", "'missing' does not exist"),
        ("--key=key", "Give that with --certificate"),
        ("--certificate=certificate", "certificate holds no private key"),
        ("--certificate=key --key=certificate", "key holds no certificate"),
        ("--certificate=certificate --key=other-key", "mismatch"),
        ("--certificate=certificate --key=locked-key", "needs a passphrase"),
    ],
)
def test_a_bad_certificate_gets_one_line(command, files, monkeypatch, options, message):
    monkeypatch.chdir(files)
    status, _, errors = command("serve", "--no-open", "--port=0", *options.split())
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors
