import os

import pytest

from flight_delays.cli.demo import run_demo
from flight_delays.engines.hadoop import hadoop_path, storage_config, storage_secrets
from flight_delays.errors import UserError, redact
from flight_delays.home import Home
from flight_delays.storage.address import Address

ONELAKE = "abfss://team@onelake.dfs.fabric.microsoft.com/flights.Lakehouse/Files/lake"


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_"))]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [(" S3A://b/team/lake/ ", "s3://b/team/lake"), ("azure://c/", "az://c"), (ONELAKE, ONELAKE)],
)
def test_spellings(typed, meant):
    assert str(Address.parse(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("s3://user:hunter2@bucket/lake", "environment variables"),
        ("s3://user:hun/ter2@bucket/lake", "environment variables"),
        ("az://container/lake?sig=hunter2", "environment variables"),
        ("https://hunter2.example/lake", "must be s3://"),
        ("/mnt/hunter2", "use --home"),
        ("s3://bucket/../hunter2", "only ASCII letters"),
        ("s3://bucket/hunter2 lake", "only ASCII letters"),
    ],
)
def test_a_refusal_does_not_repeat_the_url(typed, said):
    with pytest.raises(UserError, match=said) as error:
        Address.parse(typed)
    assert "ter2" not in str(error.value)


@pytest.mark.parametrize(("url", "said"), [("s3://b", "AWS_ACCESS_KEY_ID"), ("az://c", "AZURE_")])
def test_missing_credentials_are_named_before_any_request(url, said, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "")
    with pytest.raises(UserError, match=f"needs credentials. Set {said}"):
        Address.parse(url).options()


@pytest.mark.parametrize(
    ("connection", "cloud"),
    [
        ("BlobEndpoint=https://team.blob.core.windows.net;SharedAccessSignature=s=1", "windows"),
        (
            "AccountName=team;AccountKey=a==;EndpointSuffix=core.usgovcloudapi.net\r",
            "usgovcloudapi",
        ),
    ],
)
def test_connection_strings(connection, cloud, monkeypatch):
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", connection)
    options = Address.parse("az://c").options()
    assert options["account_name"] == "team"
    assert options["endpoint"] == f"https://team.blob.core.{cloud}.net"
    assert "allow_http" not in options


def test_an_endpoint_needs_its_scheme(monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL"):
        monkeypatch.setenv(name, "127.0.0.1:9000")
    with pytest.raises(UserError, match="must be like https://HOST"):
        Address.parse("s3://b").options()


def test_what_spark_is_told(home, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AZURE_STORAGE_KEY"):
        monkeypatch.setenv(name, "hunter2")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-3")
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT", "team")
    s3, azure = home.with_storage("s3://b/x"), home.with_storage("az://c")
    assert hadoop_path(s3.table("t")) == "s3a://b/x/lake/t"
    assert hadoop_path(azure.table("t")) == "abfss://c@team.dfs.core.windows.net/lake/t"
    assert storage_config(s3.bucket) == {"spark.hadoop.fs.s3a.endpoint.region": "eu-west-3"}
    assert storage_config(azure.bucket) == {}
    assert storage_secrets(azure.bucket) == {
        "fs.azure.account.key.team.dfs.core.windows.net": "hunter2"
    }


def test_credentials_are_taken_out_of_other_programs_words(monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "long/secret+token")
    said = "GET /a?sv=1&sig=abc%3D: long/secret+token, long%2Fsecret%2Btoken at sc://h/;token=xyz"
    assert redact(said) == "GET /a?sv=1&sig=*** ***, *** at sc://h/;token=***"


def test_a_url_is_not_a_home():
    with pytest.raises(UserError, match="set `storage`"):
        Home.find("s3://bucket/lake")


def test_the_demo_stays_out_of_a_teams_storage(home, monkeypatch):
    monkeypatch.setenv("FLIGHT_DELAYS_STORAGE", "s3://bucket/lake")
    assert Home.find(home.root).bucket
    with pytest.raises(UserError, match="must not take its place"):
        run_demo(Home.find(home.root))
    home.sample.mkdir(parents=True)
    assert Home.find(home.root) == home
