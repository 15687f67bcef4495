"""What Compose makes of deploy/compose.yaml."""

import re

import pytest

from tests.deploy.compose import ROOT, Deployment, compose_config, resolve

# They are quick, but need what `make tools` installs.
pytestmark = pytest.mark.heavy

PASSWORD = "POSTGRES_PASSWORD=chosen\n"
LIVE = PASSWORD + "COMPOSE_PROFILES=live\n"
EXAMPLE = (ROOT / "deploy" / ".env.example").read_text()


def built_here(config):
    return [service for service in config["services"].values() if "build" in service]


@pytest.mark.parametrize("settings", ["", EXAMPLE], ids=["nothing", "example"])
def test_it_does_not_start_without_a_password(tmp_path, settings):
    done = compose_config(tmp_path, settings)
    assert done.returncode
    assert "Choose a password" in done.stderr


def test_two_ports_on_loopback_and_every_server_restarts(tmp_path):
    services = resolve(tmp_path, LIVE + "REPORT_PORT=8080")["services"]
    assert {
        (name, port["host_ip"], port["published"])
        for name, service in services.items()
        for port in service.get("ports", [])
    } == {("webserver", "127.0.0.1", "3000"), ("report", "127.0.0.1", "8080")}
    once = {name for name, service in services.items() if service["restart"] != "unless-stopped"}
    assert once == {"setup", "live-setup"}


def test_the_web_server_can_reach_the_daemons_sockets(tmp_path):
    services = resolve(tmp_path, PASSWORD)["services"]
    for name in ("webserver", "daemon"):
        volumes = {volume["target"]: volume["source"] for volume in services[name]["volumes"]}
        assert (volumes["/tmp"], volumes["/data"]) == ("dagster-tmp", "home")


def test_the_example_names_every_setting_that_the_file_fills_in():
    names = re.findall(r"\$\{(\w+)", (ROOT / "deploy" / "compose.yaml").read_text())
    assert set(names) <= set(re.findall(r"^#?(\w+)=", EXAMPLE, re.MULTILINE))


def test_settings_reach_every_service_and_the_others_stay_unset(tmp_path):
    names = [*re.findall(r"^#((?:FLIGHT|OPENSKY)\w+)=", EXAMPLE, re.MULTILINE), "AWS_REGION"]
    assert len(names) > 10
    for service in built_here(resolve(tmp_path, LIVE + "".join(f"{n}={n}\n" for n in names))):
        assert [service["environment"][name] for name in names] == names
        assert service["environment"]["AWS_ACCESS_KEY_ID"] is None


def test_one_setting_switches_the_live_path_on_everywhere(tmp_path):
    off, on = resolve(tmp_path, PASSWORD), resolve(tmp_path, LIVE)
    assert set(on["services"]) - set(off["services"]) == {"live-setup", "kafka", "poll", "stream"}
    for config, url in ((off, ""), (on, "postgresql://flights@postgres:5432/live")):
        assert {s["environment"]["FLIGHT_DELAYS_LIVE_DATABASE"] for s in built_here(config)} == {
            url
        }


@pytest.mark.parametrize(("settings", "code"), [(PASSWORD, 1), (LIVE, 0)], ids=["flag", "setting"])
def test_the_profile_flag_alone_is_refused(tmp_path, settings, code):
    deployment = Deployment(resolve(tmp_path, settings, "--profile", "live"), tmp_path)
    deployment.home.mkdir()
    done = deployment.exec("live-setup", *deployment.services["live-setup"]["command"])
    assert (done.returncode, "COMPOSE_PROFILES=live" in done.stdout) == (code, bool(code))
    assert all("live-setup" in deployment.services[n]["depends_on"] for n in ("poll", "stream"))


def test_pg_dump_is_of_the_servers_version(tmp_path):
    image = resolve(tmp_path, PASSWORD)["services"]["postgres"]["image"]
    major = re.match(r"postgres:(\d+)", image)[1]
    assert f"postgresql-client-{major} " in (ROOT / "Dockerfile").read_text()
