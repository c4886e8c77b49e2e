import time

import pytest

from spanperch.wording import visit_date

pytestmark = pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be set here")


@pytest.fixture(autouse=True)
def in_chicago():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CST6CDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


def log(heading, stamp):
    rows = (f"{stamp.format(f'{i / 100:06.3f}')},{i % 7 / 100}" for i in range(400))
    return "\n".join([f"{heading},a (g)", *rows])


@pytest.mark.parametrize(
    ("heading", "stamp", "shown"),
    [
        ("when", "2024-05-31 02:00:{}", "2024-05-31 02:00"),
        ("when", "31/01/2024 02:00:{}", "2024-01-31 02:00"),
        ("when", "5/31/2024 2:00:{} PM", "2024-05-31 14:00"),
        ("when", "2024-05-31T02:00:{}Z", "2024-05-30 21:00"),
        ("when", "2024-05-31T02:00:{}+02:00", "2024-05-30 19:00"),
        ("time (UTC)", "2024-05-31 02:00:{}", "2024-05-30 21:00"),
        ("time GMT-05:00", "2024-05-31 02:00:{}", "2024-05-31 02:00"),
        ("timestamp_utc", "2024-05-31 02:00:{}", "2024-05-30 21:00"),
        ("when", "1970-01-01 00:00:{}", "Not recorded"),
    ],
)
def test_a_files_time_is_local_unless_it_says_otherwise(imported, saved, heading, stamp, shown):
    assert visit_date(imported(saved(log(heading, stamp)))[0]) == shown


def test_a_typed_day_is_the_day_everywhere(cli, imported, saved, tmp_path):
    source, folder = saved(log("t (s)", "{}")), tmp_path / "bridge"
    midnight, late = (imported(source, "--date", f"2024-05-31{at}")[0] for at in ("", "T23:00"))
    assert visit_date(midnight) == "2024-05-31 00:00"
    girder = ("--name", "B", "--span", 10, "--depth", 0.9, "--width", 0.3)
    assert "Visit 2024-05-31.h5" in cli("bridge", folder, *girder, "--add", midnight.path)[1]
    in_utc = imported(source, "--date", "2024-06-01T03:00Z")[0]
    assert cli("compare", late.path, in_utc.path)[1].count("2024-05-31") == 2


@pytest.mark.parametrize("text", ["31/05/2024", "0001-01-01", "9999-12-31T23:00"])
def test_a_typed_date_that_cannot_be_is_refused(cli, text):
    status, _, said = cli("import", "log.csv", "--date", text, "--preview")
    assert (status, "is not a date" in said) == (2, True)
