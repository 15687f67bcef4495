import os
import shutil
import stat
import subprocess

import psycopg
import pytest

from flight_delays.errors import UserError
from flight_delays.home import DATABASE_VARIABLE
from flight_delays.live.backup import back_up, restore_dump
from flight_delays.live.database import open_database
from tests.live.scoring.rows import at, event, observe, position, pull, watch
from tests.support import need


@pytest.fixture(autouse=True)
def filled(db):
    need(shutil.which("pg_dump"), "PostgreSQL's client on PATH")
    event(db, "a", at(10), callsign="tab\tline\n\\.\nCOPY public.polls (rows) FROM stdin;\né")
    position(db, "a", at(10))
    observe(db, at(10), wind_mps=1 / 3)
    watch(db, at(10), at(11))
    pull(db, 10, [("a", at(10))])


def contents(db):
    tables = db.execute("select tablename from pg_tables where schemaname = 'public'").fetchall()
    return {t: sorted(db.execute(f"select t::text from {t} as t")) for (t,) in tables}


def test_a_dump_restores_every_row_into_a_new_database(db, home, postgres, command, monkeypatch):
    dump = command("live", "backup", "--home", home.root).stdout.strip()
    monkeypatch.setenv(DATABASE_VARIABLE, postgres.new_database())
    assert "of which 1 are events" in command("live", "restore", dump).stdout
    with open_database() as restored:
        assert contents(restored) == contents(db)
        event(restored, "b", at(20))
        assert restored.execute("select max(day_utc) from changed_days").fetchone() == (
            at(20).date(),
        )


@pytest.mark.parametrize("day", [9, 11])
def test_rows_that_the_dump_lacks_are_discarded_only_on_request(db, home, day):
    dump, dumped = back_up(home, 7), contents(db)
    assert restore_dump(dump, replace=False)["events"] == 1
    event(db, "later", at(day))
    since = contents(db)
    with pytest.raises(UserError, match=r"in events\. Nothing was changed.*--replace"):
        restore_dump(dump, replace=False)
    assert contents(db) == since
    restore_dump(dump, replace=True)
    assert contents(db) == dumped


def test_other_tables_in_the_database_are_left_alone(db, home):
    db.execute("create schema mine; create table mine.events as select 1 as id")
    db.execute("create table notes as select 'COPY public.polls (rows) FROM stdin;' as note")
    dump = back_up(home, 7)
    db.execute("insert into notes values ('later')")
    before = contents(db)
    restore_dump(dump, replace=False)
    assert contents(db) == before


def test_a_restore_that_fails_changes_nothing(db, home, postgres, tmp_path):
    def refused(file, why):
        before = contents(db)
        with pytest.raises(UserError, match=why):
            restore_dump(file, replace=True)
        assert contents(db) == before

    dump, other = back_up(home, 7), tmp_path / "other.dump"
    db.execute("delete from events")
    other.write_bytes(dump.read_bytes()[:-400])
    refused(other, "could not read")
    other.write_text("a,b\n1,2\n")
    refused(other, "archive")
    with psycopg.connect(url := postgres.new_database()) as foreign:
        foreign.execute("create table books as select 1 as id")
    subprocess.run(["pg_dump", "-Fc", "-f", other, url], check=True)
    refused(other, "not a dump of the live database")
    db.execute("delete from reference_days; alter table reference_days add check (arrivals > 5)")
    refused(dump, "violates check constraint")
    db.execute("insert into migrations values (999)")
    subprocess.run(["pg_dump", "-Fc", "-f", other, os.environ[DATABASE_VARIABLE]], check=True)
    db.execute("delete from migrations where number = 999")
    refused(other, "A later release")


def test_dumps_are_private_and_few_and_the_password_is_no_argument(home, postgres, monkeypatch):
    folder, calls, run = back_up(home, 7).parent, [], subprocess.run
    for file in folder.iterdir():
        file.rename(folder / "live-20250303T000000Z.dump")
    for name in ("live-20250301T000000Z.dump", "live-20250302T000000Z.dump", "mine.dump"):
        (folder / name).touch()
    monkeypatch.setattr(subprocess, "run", lambda w, **rest: calls.append(w) or run(w, **rest))
    dump = back_up(home, 2)
    kept = {dump.name, "live-20250303T000000Z.dump", "mine.dump"}
    assert {file.name for file in folder.iterdir()} == kept
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, dump)] == [0o700, 0o600]
    assert calls[0][0] == "pg_dump" and postgres.password not in str(calls)

    monkeypatch.setenv("PATH", "")
    with pytest.raises(UserError, match="pg_dump is not on PATH"):
        back_up(home, 1)
    assert {file.name for file in folder.iterdir()} == kept
