"""What a session is started with, and why one is not."""

import socket

import pytest

from flight_delays.engines.session import delta_package, open_session
from flight_delays.errors import UserError
from flight_delays.settings import load_settings
from tests.flights import flight, write_archive
from tests.servers.processes import free_port


class Asked(Exception):
    pass


def asked_for(home, config, **options):
    def connect(settings):
        raise Asked(settings)

    home.root.mkdir(exist_ok=True)
    home.config.write_text(config)
    with pytest.raises(Asked) as asked, open_session(connect, load_settings(home, **options), home):
        pass
    return asked.value.args[0]


def test_settings_are_free_form_and_lists_are_added_to(java, home):
    config = asked_for(
        home,
        '[spark_conf]\nspark.executor.cores = 4\n"spark.jars.packages" = "a:b:1"\n'
        'spark.ui.enabled = true\nspark.driver.memory = "8g"',
    )
    assert config["spark.executor.cores"] == "4"
    assert (config["spark.ui.enabled"], config["spark.driver.memory"]) == ("true", "8g")
    assert config["spark.jars.packages"] == f"{delta_package()},a:b:1"


def test_the_driver_of_a_loopback_cluster_stays_on_loopback(java, home):
    with socket.create_server(("127.0.0.1", 0)) as master:
        url = f"spark://127.0.0.1:{free_port()},127.0.0.1:{master.getsockname()[1]}"
        config = asked_for(home, "", spark_url=url)
    assert (config["spark.master"], config["spark.driver.bindAddress"]) == (url, "127.0.0.1")


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ('[spark_conf]\nspark.sql.session.timeZone = "EST"', "must stay UTC"),
        ('[spark_conf]\nspark.master = "local"', "as spark_url"),
        ('spark_url = "host:7077"', "such as spark://host:7077"),
        ('spark_url = "sc://127.0.0.1:PORT/;token=hunter2"', "Nothing answers at sc://127"),
        ('spark_url = "sc://me:hunter2@127.0.0.1:PORT"', "such as sc://host"),
        ('spark_url = "sc://127.0.0.1:PORT;token=hunter2"', "443/;token=TOKEN"),
        ('spark_url = "spark://127.0.0.1:PORT"', "Nothing answers"),
        ('spark_jars = "."', "has no delta-spark JAR"),
    ],
)
def test_refusals(java, home, config, said):
    with pytest.raises(UserError, match=said) as error:
        asked_for(home, config.replace("PORT", str(free_port())))
    assert "hunter2" not in str(error.value)


def test_a_url_chooses_spark_unless_an_engine_is_named_beside_or_after_it(home):
    home.root.mkdir()
    home.config.write_text('spark_url = "sc://host"')
    assert load_settings(home).cluster == "sc://host"
    assert load_settings(home, engine="embedded").cluster is None
    home.config.write_text('engine = "embedded"')
    assert load_settings(home, spark_url="local[2]").engine == "spark"


def test_missing_java_says_what_to_do(command, home, source, tmp_path):
    write_archive(source, "2019-01", [flight()])
    options = ["--home", home.root, "--source", source, "--engine", "spark"]
    said = command("run", *options, code=1, env={"JAVA_HOME": str(tmp_path)}).stderr
    assert "needs Java 17 or newer" in said
    assert "--engine embedded" in said
