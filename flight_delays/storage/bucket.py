"""A folder in object storage, reached through obstore, whose errors become plain messages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flight_delays.errors import UserError, redact
from flight_delays.storage.address import Address

if TYPE_CHECKING:
    from obstore.store import ObjectStore


class StorageError(UserError):
    """The server could not be reached, or refused. Another try may succeed."""


class Overtaken(UserError):
    """A conditional write found that the object had changed."""


@dataclass(frozen=True)
class Bucket:
    address: Address
    cache: Path
    """Where this machine keeps copies of its files."""

    @cached_property
    def options(self) -> dict[str, str]:
        return self.address.options()

    @cached_property
    def _store(self) -> "ObjectStore":
        from obstore.store import from_url

        config: Any = {name: value for name, value in self.options.items() if name != "allow_http"}
        return from_url(
            str(self.address),
            config=config,
            # The default limit is on a whole transfer, which a slow line cannot meet.
            client_options={
                "allow_http": "allow_http" in self.options,
                "timeout": timedelta(hours=1),
                "read_timeout": timedelta(seconds=30),
            },
            retry_config={"max_retries": 6, "retry_timeout": timedelta(seconds=60)},
        )

    @contextmanager
    def open(self) -> Iterator["ObjectStore"]:
        """An object that is missing raises FileNotFoundError, as on a disk."""
        from obstore import exceptions

        try:
            yield self._store
        except (exceptions.AlreadyExistsError, exceptions.PreconditionError):
            raise Overtaken(
                f"Another run took over {self.address} while this one was out of touch. What was "
                "published is intact: run again."
            ) from None
        except (exceptions.BaseError, FileNotFoundError) as error:
            said = str(error).partition("Debug source:")[0]
            if re.search("NoSuchBucket|ContainerNotFound", said):
                raise UserError(f"{self.address.host} does not exist. Create it first.") from None
            if isinstance(error, FileNotFoundError):
                raise FileNotFoundError(redact(said.partition(": Error")[0])) from None
            # The server's whole reply can repeat the request, with its credentials.
            code = re.search(r"<Code>(\w+)</Code>", said)
            cause = code[1] if code else redact(said.partition("<")[0].strip())
            raise StorageError(
                f"{self.address} cannot be used ({cause}). Check the credentials, region and "
                "endpoint in the environment."
            ) from None
