"""Made-up weather reports in IEM's layout."""

from datetime import datetime, timedelta

HEADER = (  # noqa: SIM905
    "station,valid,tmpf,dwpf,relh,drct,sknt,p01i,alti,mslp,vsby,gust,skyc1,skyc2,skyc3,skyc4,"
    "skyl1,skyl2,skyl3,skyl4,wxcodes,feel,metar,snowdepth"
).split(",")


def report(valid="2019-01-15 12:51", station="JFK", remarks="", **columns):
    metar = f"{station} {valid[8:10]}{valid[11:13]}{valid[14:16]}Z {remarks} RMK"
    usual = {"tmpf": "50.00", "sknt": "10.00", "p01i": "0.00", "vsby": "10.00", "metar": metar}
    return {"station": station, "valid": valid, **usual, **columns}


def hourly(station, start, days):
    first = datetime.fromisoformat(f"{start} 00:51")
    return [report(f"{first + timedelta(hours=n):%F %R}", station) for n in range(days * 24)]


def as_reply(rows, columns=HEADER):
    lines = [columns, *([row.get(name, "M") for name in columns] for row in rows)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)
