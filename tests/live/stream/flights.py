"""Real tracks as the poller would publish them, and the events as the database holds them."""

from psycopg.rows import dict_row

from flight_delays.live.opensky.rows import read_reply
from flight_delays.live.opensky.states import Feed

_EVENTS = """
select id, type, icao24, callsign, airport, extract(epoch from time)::bigint as time,
    extract(epoch from end_time)::bigint as end_time, latitude, longitude, evidence
from events order by time, id collate "C"
"""


def as_positions(replies, airports):
    feed = Feed(airports)
    return [position for reply in replies for position in feed.read(read_reply(reply))[1]]


def stored_events(db):
    """In the form and order in which `live detect` prints them."""
    return db.cursor(row_factory=dict_row).execute(_EVENTS).fetchall()
