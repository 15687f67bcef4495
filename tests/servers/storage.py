"""Real object stores on loopback: MinIO for S3, and Microsoft's Azurite."""

import base64
import hmac
import os
import secrets
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import formatdate

import requests

from tests.servers.processes import free_port, running, wait_for
from tests.support import need

BUCKET = "flights"


@dataclass
class Storage:
    root: str
    environment: dict
    secrets: list

    def new_url(self):
        return f"{self.root}/team/{secrets.token_hex(4)}"


@contextmanager
def serve_s3(folder):
    program = need(shutil.which("minio"), "MinIO (`make tools`)")
    port, user, password = free_port(), secrets.token_hex(10), secrets.token_hex(20)
    (folder / "data" / BUCKET).mkdir(parents=True)
    settings = {"ROOT_USER": user, "ROOT_PASSWORD": password, "BROWSER": "off", "UPDATE": "off"}
    environment = os.environ | {f"MINIO_{name}": value for name, value in settings.items()}
    words = [program, "server", "--quiet", "--certs-dir", folder, "--address", f"127.0.0.1:{port}"]
    with running([*words, folder / "data"], folder / "log", port, env=environment):
        url = f"http://127.0.0.1:{port}"
        wait_for(lambda: requests.get(f"{url}/minio/health/cluster").ok, "MinIO")
        variables = {
            "AWS_ENDPOINT_URL": url,
            "AWS_ACCESS_KEY_ID": user,
            "AWS_SECRET_ACCESS_KEY": password,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        yield Storage(f"s3://{BUCKET}", variables, [user, password])


@contextmanager
def serve_azure(folder):
    program = need(shutil.which("azurite-blob"), "Azurite (`make tools`)")
    port, account, key = free_port(), "team", base64.b64encode(secrets.token_bytes(48)).decode()
    words = [program, "--blobHost", "127.0.0.1", "--blobPort", port, "--inMemoryPersistence"]
    words += ["--silent", "--disableTelemetry", "--skipApiVersionCheck"]
    environment = os.environ | {"AZURITE_ACCOUNTS": f"{account}:{key}"}
    with running(words, folder / "log", port, env=environment, cwd=folder):
        url = f"http://127.0.0.1:{port}/{account}"
        _create_container(url, account, key)
        connection = f"AccountName={account};AccountKey={key};BlobEndpoint={url};"
        yield Storage(f"az://{BUCKET}", {"AZURE_STORAGE_CONNECTION_STRING": connection}, [key])


def _create_container(url, account, key):
    headers = {"x-ms-date": formatdate(usegmt=True), "x-ms-version": "2023-11-03"}
    lines = ["PUT", *[""] * 11, *(f"{name}:{value}" for name, value in headers.items())]
    lines += [f"/{account}/{account}/{BUCKET}", "restype:container"]
    signature = hmac.digest(base64.b64decode(key), "\n".join(lines).encode(), "sha256")
    headers["Authorization"] = f"SharedKey {account}:{base64.b64encode(signature).decode()}"
    requests.put(f"{url}/{BUCKET}?restype=container", headers=headers).raise_for_status()
