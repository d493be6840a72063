"""Proxies and certificates, which `fetch` and federation choose alike."""

import shutil
import ssl

import pytest
import trustme
from support.fetching import doi, in_crossref
from support.mock_dblp import MockDblp
from support.program import DBLP
from support.proxy import Proxy
from support.registries import Crossref

ASK = f"SELECT * {{ SERVICE <{DBLP}> {{ ?s ?p ?o }} }}"


@pytest.fixture
def dblp():
    with MockDblp(":a :b :c .") as endpoint:
        yield endpoint


@pytest.fixture
def ask(samples, dblp):
    return lambda env, status=0: samples.run("query", ASK, "--service", f"{DBLP}={dblp.url}", env=env, status=status)


@pytest.mark.parametrize(
    ("variables", "scheme", "tunnels"),
    [
        ("HTTP_PROXY={}", "http", 1),
        ("http_proxy={}", "http", 1),
        ("ALL_PROXY={}", "http", 1),
        ("ALL_PROXY={}", "socks5", 1),
        ("all_proxy={}", "socks5h", 1),
        ("HTTPS_PROXY={}", "http", 0),
        ("HTTP_PROXY={} NO_PROXY=127.0.0.1", "http", 0),
        ("ALL_PROXY={} no_proxy=example.org,127.0.0.0/8", "socks5", 0),
    ],
)
def test_an_http_address_goes_through_the_proxy_that_curl_would_take(ask, dblp, variables, scheme, tunnels):
    with Proxy(dblp.server.server_address, scheme) as proxy:
        done = ask(dict(setting.split("=") for setting in variables.format(proxy.url).split()))
    assert len(done.stdout.splitlines()) == 2
    assert proxy.asked_for == [f"127.0.0.1:{dblp.server.server_port}"] * tunnels


def test_a_proxy_that_cannot_be_used_is_named_and_never_passed_by(ask, dblp):
    with Proxy(dblp.server.server_address) as proxy:
        proxy.server_close()
        closed = ask({"http_proxy": proxy.url.replace("//", "//ann:secret@")}, status=1).stderr
    unknown = ask({"ALL_PROXY": "gopher://ann:secret@127.0.0.1"}, status=1).stderr
    assert "proxy 127.0.0.1" in closed and "http_proxy" in closed and "ALL_PROXY" in unknown
    assert "secret" not in closed + unknown and dblp.log == []


@pytest.fixture
def private(fetching, tmp_path):
    """Crossref over TLS, with a certificate from the authority in authority.pem."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with Crossref([in_crossref(1)], tls=context) as crossref:
        fetching.apis = fetching.apis | {"crossref": crossref.url}
        yield crossref


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "SSL_CERT_DIR"])
def test_a_private_authority_is_trusted_once_it_is_named(fetching, private, tmp_path, variable):
    refused = fetching.fetch(doi(1), "--from", "crossref", status=1)
    assert "certificate" in refused.stderr and "SSL_CERT_FILE" in refused.stderr and private.log == []
    (tmp_path / "folder").mkdir()
    shutil.copy(tmp_path / "authority.pem", tmp_path / "folder/0a1b2c3d.0")
    fetching.fetch(env={variable: str(tmp_path / ("folder" if variable == "SSL_CERT_DIR" else "authority.pem"))})
    assert fetching.dois() == {doi(1)}


def test_a_file_of_certificates_that_is_missing_is_named(fetching, private, tmp_path):
    failed = fetching.fetch(doi(1), "--from", "crossref", env={"SSL_CERT_FILE": str(tmp_path / "gone.pem")}, status=1)
    assert "SSL_CERT_FILE names" in failed.stderr and "gone.pem" in failed.stderr


def test_an_https_address_takes_its_own_proxy_before_the_general_one(fetching, private, tmp_path):
    with Proxy(private.server.server_address) as own, Proxy(private.server.server_address) as other:
        proxies = {"HTTPS_PROXY": own.url, "ALL_PROXY": other.url, "http_proxy": other.url}
        fetching.fetch(doi(1), "--from", "crossref", env=proxies | {"SSL_CERT_FILE": str(tmp_path / "authority.pem")})
    assert (len(own.asked_for), other.asked_for) == (1, [])
