"""The `storage` URL, and the options that the environment gives for it."""

import os
import re
from dataclasses import dataclass

from flight_delays.errors import UserError

_FORMS = (
    "s3://BUCKET/FOLDER, az://CONTAINER/FOLDER or "
    "abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/FOLDER"
)
_SCHEMES = {"s3": "s3", "s3a": "s3", "az": "az", "azure": "az", "abfs": "abfss", "abfss": "abfss"}

# With none of these, the libraries would wait on a metadata service that a laptop does not have.
_S3_IDENTITIES = (
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_METADATA_ENDPOINT",
)
_AZURE_IDENTITIES = (
    "AZURE_CLIENT_ID",
    "AZURE_STORAGE_TOKEN",
    "AZURE_USE_AZURE_CLI",
    "AZURE_MSI_ENDPOINT",
)
# Each option's key in a connection string, and its variables.
_AZURE_OPTIONS = {
    "account_name": ("accountname", "AZURE_STORAGE_ACCOUNT_NAME", "AZURE_STORAGE_ACCOUNT"),
    "account_key": ("accountkey", "AZURE_STORAGE_ACCOUNT_KEY", "AZURE_STORAGE_KEY"),
    "sas_key": ("sharedaccesssignature", "AZURE_STORAGE_SAS_TOKEN"),
    "endpoint": ("blobendpoint", "AZURE_STORAGE_ENDPOINT"),
}


@dataclass(frozen=True)
class Address:
    """It holds no secret, so it may be shown."""

    scheme: str
    host: str
    folder: str

    @classmethod
    def parse(cls, url: str) -> "Address":
        """No message repeats the URL, in case a secret was typed into it."""
        found = re.fullmatch(r"(\w+)://([^/]+)(.*)", url.strip())
        if not found or found[1].lower() not in _SCHEMES:
            raise UserError(f"The storage setting must be {_FORMS}. For a folder, use --home.")
        scheme, host, folder = _SCHEMES[found[1].lower()], found[2], found[3].strip("/")
        host_form = r"[\w.-]+@[\w.-]+" if scheme == "abfss" else r"[\w.-]+"
        if not re.fullmatch(host_form, host, re.ASCII) or "?" in folder or "@" in folder:
            raise UserError(
                f"The storage setting must be {_FORMS}. Credentials and the server's address "
                "go in environment variables, not in the URL."
            )
        if not re.fullmatch(r"([\w-][\w.-]*(/[\w-][\w.-]*)*)?", folder, re.ASCII):
            raise UserError(
                "The folders in the storage setting may have only ASCII letters, digits, dots, "
                "hyphens and underscores, which every engine spells alike."
            )
        return cls(scheme, host, folder)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}/{self.folder}".rstrip("/")

    def options(self) -> dict[str, str]:
        """What obstore and deltalake need beyond the variables that they read themselves."""
        for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_"))]:
            # They would take for a value what Compose leaves empty, or a line end from a file.
            if not (value := os.environ[name].strip()):
                del os.environ[name]
            elif not value.isprintable():
                raise UserError(f"{name} has a line break or another control character in it.")
            else:
                os.environ[name] = value
        options = self._s3_options() if self.scheme == "s3" else self._azure_options()
        if endpoint := options.get("endpoint"):
            if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./-]*)?", endpoint, re.ASCII):
                raise UserError(f"The endpoint for {self} must be like https://HOST[:PORT].")
            if endpoint.startswith("http:"):
                options["allow_http"] = "true"
        return options

    def _s3_options(self) -> dict[str, str]:
        has_keys = _first("AWS_ACCESS_KEY_ID") and _first("AWS_SECRET_ACCESS_KEY")
        if not has_keys and not _first(*_S3_IDENTITIES):
            raise UserError(
                f"{self} needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. For "
                "a profile, `aws configure export-credentials --format env` prints them."
            )
        options = {
            "region": _first("AWS_REGION", "AWS_DEFAULT_REGION") or "us-east-1",
            "endpoint": _first("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"),
        }
        return {name: value for name, value in options.items() if value}

    def _azure_options(self) -> dict[str, str]:
        parts = (p.partition("=") for p in _first("AZURE_STORAGE_CONNECTION_STRING").split(";"))
        stated = {key.strip().lower(): value.strip() for key, _, value in parts}
        options = {
            name: value
            for name, (key, *variables) in _AZURE_OPTIONS.items()
            if (value := _first(*variables) or stated.get(key))
        }
        if self.scheme == "abfss":
            options["account_name"] = self.host.partition("@")[2].partition(".")[0]
        if named := re.match(r"https?://(\w+)\.blob\.", options.get("endpoint", "")):
            options.setdefault("account_name", named[1])
        if (suffix := stated.get("endpointsuffix")) and "account_name" in options:
            options.setdefault("endpoint", f"https://{options['account_name']}.blob.{suffix}")
        has_secret = {"account_key", "sas_key"} & set(options) or _first(*_AZURE_IDENTITIES)
        if "account_name" not in options or not has_secret:
            raise UserError(
                f"{self} needs credentials. Set AZURE_STORAGE_CONNECTION_STRING; or "
                "AZURE_STORAGE_ACCOUNT with AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN."
            )
        return options


def _first(*variables: str) -> str:
    return next(filter(None, map(os.environ.get, variables)), "")
