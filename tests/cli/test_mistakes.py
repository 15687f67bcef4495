import pytest

from flight_delays.settings import load_settings
from tests.flights import flight, write_archive


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--from", "January"], "Write it as YYYY-MM"),
        (["--from", "1987-09"], "before 1987-10"),
        (["--from", "2019-02", "--to", "2019-01"], "--from 2019-02 is after --to 2019-01"),
        (["--test-from", "2019"], "Write it as YYYY-MM"),
        (["--source", "no-such-folder"], "no-such-folder does not exist"),
    ],
)
def test_a_wrong_option(command, home, source, words, said):
    write_archive(source, "2019-01", [flight()])
    done = command("run", "--home", home.root, "--source", source, *words, code=1)
    assert said in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('engin = "spark"', "engin: Extra inputs"),
        ("[checks]\nmin_agreement = 99", "checks.min_agreement"),
        ("source = archives", "not valid TOML"),
    ],
)
def test_a_wrong_setting(command, home, text, said):
    home.root.mkdir()
    home.config.write_text(text)
    stderr = command("status", "--home", home.root, code=1).stderr
    assert said in stderr
    assert str(home.config) in stderr


def test_options_override_the_file_whose_paths_start_at_the_home(home):
    home.root.mkdir()
    home.config.write_text('source = "../archives"\nengine = "spark"')
    settings = load_settings(home, engine="embedded", source=None)
    assert (settings.source, settings.engine) == (str(home.root.parent / "archives"), "embedded")


def test_an_empty_home(command, home):
    assert "No months in" in command("status", "--home", home.root).stdout
    assert "There is no lake in" in command("evaluate", "--home", home.root, code=1).stderr
    assert not home.root.exists()


def test_the_demo_stays_out_of_a_real_lake(command, load, home, source):
    write_archive(source, "2019-01", [flight()])
    load(home, source, ["2019-01"], "landing")
    assert "must not mix" in command("demo", "--home", home.root, code=1).stderr
