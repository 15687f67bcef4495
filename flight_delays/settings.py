"""The settings that the command line and the UI share, read from the home's config.toml."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
)

from flight_contracts.contract import LABEL, BtsTable, Label
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.periods import parse_period

BTS_URL = "https://transtats.bts.gov/PREZIP/"
IEM_URL = "https://mesonet.agron.iastate.edu/cgi-bin/request/asos.py"

# How `ui` hands its options to the processes that Dagster starts.
OVERRIDE_VARIABLES = {
    name: f"FLIGHT_DELAYS_{name.upper()}" for name in ("source", "weather", "engine", "spark_url")
}

WEBHOOK_VARIABLE = "FLIGHT_DELAYS_WEBHOOK_URL"

Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


AnySection = TypeVar("AnySection", bound=Section)


class Thresholds(Section):
    """Where a check stops warning and starts blocking; and where the models' start to warn."""

    max_rejected_share: Share = 0.01
    max_lost_share: Share = 0.05
    min_agreement: Share = 0.99
    agreement_min_rows: Annotated[int, Field(ge=0)] = 10_000
    max_ece: Share = 0.03
    max_psi: Annotated[float, Field(ge=0)] = 0.25


MODEL_THRESHOLDS = {"max_ece", "max_psi"}


def _web_address(url: str) -> str:
    """The message leaves the address out, because it can be a secret."""
    if not re.fullmatch(r"https?://[^\s/]\S*", url):
        raise ValueError("it must be an address that starts with http:// or https://")
    return url


WebAddress = Annotated[str, AfterValidator(_web_address)]


def _secret_web_address(url: SecretStr) -> SecretStr:
    _web_address(url.get_secret_value())
    return url


_SERVER = r"([\w-]{1,63}(\.[\w-]{1,63})*|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?"
_SPARK_URLS = (
    r"local(\[(\*|[0-9]+)\])?",
    rf"spark://{_SERVER}(,{_SERVER})*",
    rf"sc://{_SERVER}(/(;[\w-]+=[^;\s]*)*;?)?",
    rf"yarn|k8s://(https?://)?{_SERVER}[\w/.-]*",
)


def _spark_url(url: str) -> str:
    if not re.fullmatch("|".join(_SPARK_URLS), url, re.ASCII):
        raise ValueError(
            "it must be a master, such as spark://host:7077 or local[4], or a Spark Connect "
            "server, such as sc://host:15002 or sc://host:443/;token=TOKEN"
        )
    return url


def _flatten(conf: object, prefix: str = "") -> object:
    """TOML reads an unquoted spark.executor.cores = 4 as nested tables that end in a number."""
    if not isinstance(conf, dict):
        return conf
    flat: dict[str, object] = {}
    for name, value in conf.items():
        if isinstance(below := _flatten(value, f"{prefix}{name}."), dict):
            flat |= below
        else:
            flat[prefix + name] = str(value).lower() if isinstance(value, int | float) else value
    return flat


class Settings(Section):
    source: str = BTS_URL
    weather: str | None = None
    table: BtsTable = "reporting"
    ca_bundle: str | None = None
    downloads: Annotated[int, Field(ge=1, le=16)] = 4
    max_lag_days: Annotated[int, Field(ge=0)] = 75
    retention_days: Annotated[int, Field(ge=0)] = 7
    storage: Annotated[str | None, Field(repr=False)] = None
    """Read by `Home`, since every command needs it."""
    engine: Literal["embedded", "spark"] = "embedded"
    spark_url: Annotated[str, AfterValidator(_spark_url)] | None = Field(None, repr=False)
    spark_conf: Annotated[dict[str, str], BeforeValidator(_flatten)] = Field({}, repr=False)
    months_at_once: Annotated[int, Field(ge=1, le=60)] | None = None
    spark_jars: str | None = None
    test_from: Annotated[str, AfterValidator(parse_period)] | None = None
    label: Label = LABEL
    dagster_url: WebAddress = "http://127.0.0.1:3000"
    webhook_url: Annotated[SecretStr, AfterValidator(_secret_web_address)] | None = None
    checks: Thresholds = Thresholds()
    live: dict[str, object] = {}
    """Read by the live path alone."""

    @property
    def cluster(self) -> str | None:
        """Spark's URL, if it runs outside this process's own JVM."""
        url = self.spark_url if self.engine == "spark" else None
        return url if url and not url.startswith("local") else None

    @property
    def weather_source(self) -> str | None:
        """By default only flights from BTS itself bring IEM's weather, so that a folder or a
        mirror needs no other network."""
        if self.weather:
            return None if is_none(self.weather) else self.weather
        from_bts = is_url(self.source) and urlsplit(self.source).netloc == urlsplit(BTS_URL).netloc
        return IEM_URL if from_bts else None


def is_none(weather: str) -> bool:
    return weather.lower() == "none"


def is_url(source: str) -> bool:
    return "://" in source


def public_url(url: str) -> str:
    """The URL without its credentials and query, for messages and records."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def absolute(location: str, base: Path) -> str:
    return location if is_url(location) else str((base / Path(location).expanduser()).resolve())


def _load(kind: type[AnySection], home: Home, values: Mapping[str, object]) -> AnySection:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise UserError(f"A setting is wrong ({faults}). Correct it in {home.config}.") from None


def load_section(
    kind: type[AnySection], home: Home, name: str, options: Mapping[str, str | None]
) -> AnySection:
    """A section of config.toml, overridden by the environment and then by the options."""
    given = {
        field: value
        for field in kind.model_fields
        if (value := options.get(field) or os.environ.get(f"FLIGHT_DELAYS_{name}_{field}".upper()))
    }
    if not isinstance(section := home.read_config().get(name, {}), dict):
        raise UserError(f"In {home.config}, {name} must be a section: [{name}].")
    return _load(kind, home, section | given)


def load_settings(home: Home, **options: str | None) -> Settings:
    """config.toml, overridden by the environment and then by the options that were given."""
    overrides = {name: os.environ.get(variable) for name, variable in OVERRIDE_VARIABLES.items()}
    overrides["webhook_url"] = os.environ.get(WEBHOOK_VARIABLE)
    overrides |= {name: value for name, value in options.items() if value}
    given = {name: value for name, value in overrides.items() if value}
    settings = _load(Settings, home, home.read_config() | given)
    source = absolute(settings.source, Path() if "source" in given else home.root)
    if home.sample.exists():
        if "source" in settings.model_fields_set and source != str(home.sample):
            raise UserError(
                f"{home.root} holds the demo's sample, which must not mix with real months. "
                "Choose another folder with --home."
            )
        source = str(home.sample)
    paths = {"spark_jars": settings.spark_jars, "ca_bundle": settings.ca_bundle}
    resolved = {name: absolute(path, home.root) for name, path in paths.items() if path}
    if settings.weather and not is_none(settings.weather):
        resolved["weather"] = absolute(
            settings.weather, Path() if "weather" in given else home.root
        )
    elif not settings.weather and home.sample_weather.exists():
        resolved["weather"] = str(home.sample_weather)
    # A URL for Spark chooses Spark, unless an engine was named beside it or after it.
    stated = given if "spark_url" in given else settings.model_fields_set
    if settings.spark_url and "engine" not in stated:
        resolved["engine"] = "spark"
    return settings.model_copy(update={"source": source, **resolved})
