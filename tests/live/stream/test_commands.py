import pytest
from click.testing import CliRunner

from flight_delays.cli.live.stream import replay
from flight_delays.errors import UserError
from flight_delays.live.stream.checkpoints import checkpoint, own_checkpoints


def test_a_home_has_one_stream_at_a_time(home):
    with own_checkpoints(home), pytest.raises(UserError, match="already running"):
        own_checkpoints(home).__enter__()
    with own_checkpoints(home) as folder:
        assert folder == home.root / "live"


def test_a_topic_that_was_made_again_gets_a_new_checkpoint(tmp_path, caplog):
    old, other = checkpoint(tmp_path, "latest", ["a", "b"]), checkpoint(tmp_path, "archive", ["a"])
    old.mkdir(parents=True)
    other.mkdir(parents=True)
    assert checkpoint(tmp_path, "latest", ["a", "b"]) == old and not caplog.text
    assert checkpoint(tmp_path, "latest", ["a", "c"]) != old
    assert other.exists() and not old.exists() and "is lost" in caplog.text


@pytest.mark.parametrize("given", ["yesterday", "2025-13-01", "0001-01-01T00:00+05:00"])
def test_replay_says_how_to_write_a_time(given):
    result = CliRunner().invoke(replay, ["--from", given])
    assert result.exit_code == 2 and "such as 2025-03-01T14:00Z" in result.output
