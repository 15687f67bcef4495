from datetime import UTC, datetime, timedelta

from flight_delays.alerts.webhook import post_new_failures
from flight_delays.home import DATABASE_VARIABLE
from flight_delays.live.board.silence import tell_of_silence
from flight_delays.settings import Settings
from tests.alerts.test_webhook import hook
from tests.live.scoring.rows import position
from tests.servers.processes import free_port

__all__ = ["hook"]


def test_each_trouble_is_posted_once_and_again_after_a_recovery(db, old, hook, monkeypatch):
    settings = Settings(webhook_url=hook.url)

    def posted(seconds_old=None):
        if seconds_old is not None:
            db.execute("delete from latest_positions where icao24 = 'a'")
            position(db, "a", datetime.now(UTC) - timedelta(seconds=seconds_old))
        hook.posts.clear()
        for _ in range(2):
            tell_of_silence(old, settings)
            post_new_failures(old, settings)
        return [check for post in hook.posts for _, check in post]

    assert posted() == ["no_data", "newest_month_on_time"]
    position(db, "wrong clock", datetime.now(UTC) + timedelta(days=1))
    assert [posted(age) for age in (0, 301, 400, 200, 301)] == [
        [],
        ["silence"],
        [],
        [],
        ["silence"],
    ]
    for _ in range(2):
        assert posted(0) == []
        with monkeypatch.context() as patch:
            patch.setenv(DATABASE_VARIABLE, f"postgresql://127.0.0.1:{free_port()}/live")
            assert posted() == ["database"]
