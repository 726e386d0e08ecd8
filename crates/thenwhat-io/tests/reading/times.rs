//! The spellings of times, and what a whole column proves about them.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use thenwhat_io::read::show_time;
use thenwhat_io::{Loaded, ReadError};

use crate::{assert_refused, cases, notes, read, try_read};

/// A table with a case for each time.
fn column(times: &[impl AsRef<str>], given: Value) -> Result<Loaded, ReadError> {
    let rows =
        times.iter().enumerate().map(|(row, time)| format!("{row},a,\"{}\"\n", time.as_ref()));
    try_read("a.csv", format!("case,event,time\n{}", String::from_iter(rows)), given)
}

#[track_caller]
fn shown(times: &[&str], given: Value) -> Vec<String> {
    let times = column(times, given).unwrap().data.times.unwrap();
    times.ticks.iter().map(|&time| show_time(time, times.clock)).collect()
}

#[test]
fn the_usual_spellings_are_read_as_jiff_wrote_them() {
    let formats = [
        "%Y-%m-%dT%H:%M:%S%:z",
        "%Y-%m-%d %H:%M:%S %z",
        "%a, %d %b %Y %H:%M:%S %z",
        "%d/%b/%Y:%H:%M:%S %z",
        "%Y%m%dT%H%M%S%z",
        "%s",
        "%s000",
        "%s000000",
        "%s000000000",
        "%s.000",
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%d %H:%M:%S,000",
        "%Y/%m/%d %H:%M:%S.000",
        "%Y%m%d%H%M%S",
        "%d.%m.%Y %H:%M:%S",
        "%d/%m/%Y %H:%M:%S",
        "%-m/%-d/%Y %-I:%M:%S %p",
        "%B %-d, %Y %I:%M:%S %P",
        "%d-%b-%y %H.%M.%S",
        "%a %b %e %H:%M:%S %Y",
        "%a %b %d %Y %H:%M:%S GMT%z (Some Standard Time)",
        "%Y-%m-%dT%H:%M:%S%:z[Some/Where]",
        "%Y-%m-%d %H:%M:%S %z CET",
    ];
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for format in formats {
        let seconds: Vec<i64> =
            (0..200).map(|_| random.random_range(400_000_000..2_000_000_000)).collect();
        let written = seconds.iter().map(|&second| {
            let quarters = if format.contains('z') { random.random_range(-48..56) } else { 0 };
            let zone = jiff::tz::Offset::from_seconds(quarters * 900).unwrap().to_time_zone();
            let instant = jiff::Timestamp::from_second(second).unwrap();
            instant.to_zoned_datetime(zone).strftime(format).to_string()
        });
        let ticks = column(&Vec::from_iter(written), json!({})).unwrap().data.times.unwrap().ticks;
        assert!(
            ticks.into_iter().eq(seconds.iter().map(|second| second * 1_000_000_000)),
            "{format}"
        );
    }
}

#[test]
fn a_zone_may_go_by_its_letters_and_a_time_lack_its_seconds() {
    for time in ["2025-03-04 04:00:00 EST", "Tue Mar 04 10:00:00 CET 2025", "202503040900"] {
        assert_eq!(shown(&[time], json!({})), ["2025-03-04T09:00:00Z"]);
    }
}

#[test]
fn times_are_found_under_any_name_if_they_vary_within_a_case() {
    let text = "case,event,born,logged\n1,b,1990-01-01,2025-03-05 08:00\n1,a,1990-01-01,2025-03-04 09:00\n";
    let loaded = read("a.csv", text, json!({}));
    assert_eq!(cases(&loaded), ["1: a b"]);
    assert!(notes(&loaded).contains("--time logged"));
    assert_eq!(cases(&read("a.csv", text, json!({"case": "case", "event": "event"}))), ["1: b a"]);
    let dotted = text.replace("2025-03-05", "05.03.2025").replace("2025-03-04", "04.03.2025");
    assert_eq!(cases(&read("a.csv", dotted, json!({}))), ["1: a b"]);
    let constant = "case,event,born\n1,b,1990-01-01\n1,a,1990-01-01\n";
    assert_eq!(cases(&read("a.csv", constant, json!({}))), ["1: b a"]);
    let apart = "case,event,Order Time,Order Date\n1,b,08:00,2025-03-05\n1,a,09:00,2025-03-04\n";
    assert_eq!(cases(&read("a.csv", apart, json!({}))), ["1: a b"]);
}

#[test]
fn fractions_are_exact() {
    assert_eq!(
        shown(&["2025-03-04T09:00:00.123456789Z"], json!({})),
        ["2025-03-04T09:00:00.123456789Z"]
    );
    assert_eq!(shown(&["1741078800.000001"], json!({})), ["2025-03-04T09:00:00.000001Z"]);
    assert_eq!(shown(&["0.1", "-2", "1e3"], json!({})), ["0.1", "-2", "1000"]);
}

#[test]
fn one_date_settles_the_order_for_the_whole_column() {
    assert_eq!(shown(&["03/04/2025", "13/04/2025"], json!({}))[0], "2025-04-03T00:00:00Z");
    assert_eq!(shown(&["03/04/2025", "04/13/2025"], json!({}))[0], "2025-03-04T00:00:00Z");
    let mut long = vec!["03/04/2025"; 30_000];
    long.push("04/13/2025");
    assert_eq!(shown(&long, json!({}))[0], "2025-03-04T00:00:00Z");
}

#[test]
fn what_is_ambiguous_is_refused_with_the_flag_that_settles_it() {
    let settled: [(&[&str], _, _, _); 4] = [
        (&["03/04/2025", "04/03/2025"], "time_format", "day-first", "2025-04-03T00:00:00Z"),
        (&["45720.375"], "time_format", "excel", "2025-03-04T09:00:00Z"),
        (&["2025-03-04 09:00", "2025-03-04 09:00Z"], "time_zone", "UTC", "2025-03-04T09:00:00Z"),
        (&["04|03|25"], "time_format", "%d|%m|%y", "2025-03-04T00:00:00Z"),
    ];
    for (times, setting, value, first) in settled {
        assert_refused(column(times, json!({})), &["\"time\"", &setting.replace('_', "-")]);
        assert_eq!(shown(times, json!({setting: value}))[0], first);
    }
    assert_refused(column(&["13/04/2025", "04/13/2025"], json!({})), &["line 3", "mixes"]);
    assert_refused(
        column(&["1741078800", "1741078800000"], json!({})),
        &["line 3", "milliseconds"],
    );
    for impossible in ["2025-02-30", "2025-03-04 25:00", "9999-12-31"] {
        assert_refused(column(&[impossible], json!({})), &[impossible]);
    }
}

#[test]
fn dates_of_one_day_need_no_order_but_get_a_note() {
    let loaded = column(&["03/04/2025 09:00", "03/04/2025 10:00"], json!({})).unwrap();
    assert!(notes(&loaded).contains("--time-format"), "{}", notes(&loaded));
}

#[test]
fn a_zone_brings_its_changes_of_clock() {
    let night = ["2025-03-30 01:59", "2025-03-30 03:01"];
    let zone = json!({"time_zone": "Europe/Paris"});
    assert_eq!(shown(&night, zone), ["2025-03-30T00:59:00Z", "2025-03-30T01:01:00Z"]);
}

#[test]
fn a_date_and_a_time_of_day_may_have_a_column_each() {
    let text = "case,event,date,time\n1,b,2025-03-05,08:00\n1,a,2025-03-04,09:00\n";
    assert_eq!(cases(&read("a.csv", text, json!({}))), ["1: a b"]);
    let seconds = text.replace("08:00", "1741161600").replace("09:00", "1741078800");
    assert_eq!(cases(&read("a.csv", seconds, json!({}))), ["1: a b"]);
}

#[test]
fn equal_times_are_simultaneous_unless_rows_are_to_decide() {
    let text = "case,event,time\n1,c,5\n1,b,1\n1,a,1\n";
    assert_eq!(cases(&read("a.csv", text, json!({}))), ["1: b&a c"]);
    assert_eq!(cases(&read("a.csv", text, json!({"ties": "row-order"}))), ["1: b a c"]);
}
