//! `watch` on finished files against `predict`, and across restarts.

#[path = "../../../thenwhat/tests/simulated/mod.rs"]
mod simulated;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use simulated::Random;
use thenwhat::data::{Span, TICKS_PER_UNIT};
use thenwhat_io::Wording;
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::read::read_from;
use thenwhat_io::watch::{Options, Patience, WatchError, watch};

const HEADER: &str = "case,event,time\n";
/// The most by which a simulated event is late.
const LATE: i64 = 4;

/// The alerts and the notices of one run.
fn run(
    file: &ModelFile,
    text: &str,
    options: &Options,
) -> Result<(Vec<Value>, String), WatchError> {
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, text).unwrap();
    let (mut out, mut notices) = (Vec::new(), String::new());
    let mut notify =
        |notice: thenwhat_io::watch::Notice| notices += &notice.explain(Wording::Flags);
    watch(file, input.path(), options, &AtomicBool::new(false), &mut out, &mut notify)?;
    let alerts = serde_json::Deserializer::from_slice(&out).into_iter().map(Result::unwrap);
    Ok((alerts.collect(), notices))
}

fn everything() -> Options {
    let patience = Patience { late: Span::Plain(LATE * TICKS_PER_UNIT), ..Patience::default() };
    Options {
        all: true,
        patience,
        save_every: std::time::Duration::from_secs(60),
        ..Options::default()
    }
}

fn keeping(state: &Path, finish: bool) -> Options {
    Options { state: Some(state.into()), finish, ..everything() }
}

fn labels(alerts: &[Value]) -> Vec<String> {
    let mut labels: Vec<_> =
        alerts.iter().map(|alert| format!("{} {}", alert["case"], alert["prediction"])).collect();
    labels.sort();
    labels
}

fn predictions(file: &ModelFile, text: &str) -> Vec<String> {
    let reading = thenwhat_io::Reading::default().over(&file.reading);
    let data = read_from("stdin", std::io::Cursor::new(text.to_owned()), &reading).unwrap().data;
    let labels = file.model.predict(&data).unwrap().into_iter().enumerate();
    let labels = labels
        .map(|(case, label)| format!("{:?} {:?}", data.id(case), file.model.label_name(label)));
    let mut labels: Vec<_> = labels.collect();
    labels.sort();
    labels
}

/// A model with some of the settings that shape cases.
fn simulated_model(random: &mut Random, is_timed: bool) -> ModelFile {
    let choices = [
        ("happens", vec!["e4"], vec![]),
        ("ignore", vec!["e3", "re:e[01]"], vec![]),
        ("first", vec!["3", "6"], vec!["4s"]),
        ("chunk", vec!["5"], vec!["6s"]),
        ("idle", vec![], vec!["1", "2"]),
        ("ties", vec![], vec!["row-order"]),
    ];
    let mut reading =
        json!({"case": "case", "event": "event", "time": if is_timed { "time" } else { "" }});
    for (setting, mut values, timed) in choices {
        values.extend(timed.into_iter().filter(|_| is_timed));
        if let Some(value) = values.choose(random).filter(|_| random.random_bool(0.25)) {
            reading[setting] = json!(value);
        }
    }
    let mut file = ModelFile::new(simulated::model(random, 6, 4));
    file.reading = serde_json::from_value(reading).unwrap();
    file
}

/// The times and the lines of some cases, case by case.
fn simulated_rows(random: &mut Random) -> Vec<(i64, String)> {
    let mut rows = Vec::new();
    for case in 0..8 {
        let mut time = random.random_range(0..30);
        for _ in 0..random.random_range(1..25) {
            time += random.random_range(0..4);
            rows.push((time, format!("c{case},{},{time}\n", simulated::name(random, 5))));
        }
    }
    rows
}

fn lines(rows: &[(i64, String)]) -> String {
    rows.iter().map(|(_, line)| line.as_str()).collect()
}

#[test]
fn the_verdicts_on_a_finished_table_are_those_of_predict() {
    for seed in 0..1500 {
        let mut random = simulated::seeded(seed);
        let (file, mut rows) =
            (simulated_model(&mut random, seed % 4 > 0), simulated_rows(&mut random));
        match seed % 3 {
            0 => {}
            1 => rows.sort_by_key(|&(time, _)| time),
            _ => rows.sort_by_cached_key(|&(time, _)| time + random.random_range(0..=LATE)),
        }
        let text = format!("{HEADER}{}", lines(&rows));
        let (alerts, _) = run(&file, &text, &everything()).unwrap();
        assert_eq!(labels(&alerts), predictions(&file, &text), "seed {seed}: {}", file.to_json());
    }
}

#[test]
fn the_verdicts_on_lines_that_are_whole_cases_are_those_of_predict() {
    for seed in 0..300 {
        let mut random = simulated::seeded(seed);
        let mut file = simulated_model(&mut random, false);
        file.reading.time = if seed % 2 == 0 { Vec::new() } else { vec!["time".into()] };
        let lines = (0..20).map(|_| {
            let length = random.random_range(0..15);
            let events = simulated::word(&mut random, 5, length);
            let times = Vec::from_iter((0..length).map(|_| random.random_range(0..20)));
            match seed % 2 {
                0 => format!("label\t{}\n", events.join(" ")),
                _ => format!("{}\n", json!({"events": events, "time": times})),
            }
        });
        let text = String::from_iter(lines);
        let (alerts, _) = run(&file, &text, &everything()).unwrap();
        assert_eq!(labels(&alerts), predictions(&file, &text), "seed {seed}: {}", file.to_json());
    }
}

#[test]
fn a_restart_neither_loses_nor_repeats_an_alert() {
    for seed in 0..150 {
        let mut random = simulated::seeded(seed);
        let (file, mut rows) =
            (simulated_model(&mut random, seed % 4 > 0), simulated_rows(&mut random));
        rows.sort_by_key(|&(time, _)| time);
        let (early, late) = rows.split_at(random.random_range(1..=rows.len()));
        let (early, late) = (format!("{HEADER}{}", lines(early)), lines(late));
        let whole = format!("{early}{late}");
        let rest = [&whole, &late, &format!("{HEADER}{late}")][seed as usize % 3].clone();

        let folder = tempfile::tempdir().unwrap();
        let state = folder.path().join("state");
        let mut alerts = run(&file, &early, &keeping(&state, false)).unwrap().0;
        alerts.extend(run(&file, &rest, &keeping(&state, true)).unwrap().0);
        assert_eq!(labels(&alerts), predictions(&file, &whole), "seed {seed}");
    }
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/watching").join(name)
}

/// `version-1.state` was saved after the header and these lines.
const BEFORE_THE_FIXTURE: &str = "A,order,2025-03-04T09:00:00Z\nB,paid,2025-03-04T09:00:01Z\n";

/// Goes on from a copy of `state` with the model that the fixture was saved for.
fn resume(state: &[u8], text: &str) -> Result<(Vec<Value>, String), WatchError> {
    let copy = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&copy, state).unwrap();
    run(&ModelFile::open(&fixture("model.json")).unwrap(), text, &keeping(&copy, true))
}

#[test]
fn a_state_of_format_version_1_is_still_read() {
    let (state, line) =
        (std::fs::read(fixture("version-1.state")).unwrap(), "A,cancel,2025-03-07T00:00:00Z\n");
    for text in [line.to_owned(), format!("{HEADER}{BEFORE_THE_FIXTURE}{line}")] {
        let (alerts, _) = resume(&state, &text).unwrap();
        assert_eq!(labels(&alerts), [r#""A" "trouble""#, r#""B" "trouble""#]);
        assert_eq!(alerts[0]["cause"], "deadline");
        assert_eq!(
            alerts[1]["evidence"][0],
            json!({"event": "order", "time": "2025-03-04T09:00:00Z"})
        );
    }
}

#[test]
fn a_damaged_state_is_refused() {
    let (state, mut random) =
        (std::fs::read(fixture("version-1.state")).unwrap(), simulated::seeded(0));
    for length in 1..state.len() {
        assert!(matches!(resume(&state[..length], ""), Err(WatchError::Checkpoint(_))));
    }
    let (head, body) = state.split_at(state.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    for _ in 0..1000 {
        let mut body = body.to_vec();
        let at = random.random_range(0..body.len());
        body[at] ^= random.random_range(1..=255);
        assert!(matches!(resume(&[head, &body].concat(), ""), Err(WatchError::Checkpoint(_))));
        // Even under a checksum that fits, it may be wrong but must not cause a panic.
        let head = format!("thenwhat-state 1 {:016x}\n", xxhash_rust::xxh3::xxh3_64(&body));
        let _ = resume(&[head.as_bytes(), &body].concat(), "A,cancel,2025-03-07T00:00:00Z\n");
    }
    let newer = [b"thenwhat-state 2 0\n", body].concat();
    assert!(resume(&newer, "").unwrap_err().to_string().contains("version \"2\""));
}

#[test]
fn a_state_is_refused_for_another_model_or_a_changed_input() {
    let (mut random, folder) = (simulated::seeded(1), tempfile::tempdir().unwrap());
    let (file, options) =
        (simulated_model(&mut random, true), keeping(&folder.path().join("state"), false));
    let text = format!("{HEADER}{}", "c,e0,1\n".repeat(1000));
    run(&file, &text, &options).unwrap();
    let other = ModelFile::open(&fixture("model.json")).unwrap();
    assert!(run(&other, &text, &options).unwrap_err().to_string().contains("another model"));
    for changed in [text[..5000].to_owned(), format!("{}c,e1,1\n", &text[..text.len() - 7])] {
        assert!(run(&file, &changed, &options).unwrap_err().to_string().contains("differs"));
    }
}

#[test]
fn bad_lines_are_reported_and_the_rest_is_watched() {
    let file = ModelFile::open(&fixture("model.json")).unwrap();
    let bad = "X\nX,order,soon\nX,order,03/04/2025\nX,order,1741078800\nX,\"order,2025\n";
    let text = format!("{HEADER}{BEFORE_THE_FIXTURE}{bad}A,cancel,2025-03-04T10:00:00Z\n");
    let (alerts, notices) = run(&file, &text, &Options::default()).unwrap();
    assert_eq!(labels(&alerts), [r#""A" "trouble""#]);
    assert!((4..=8).all(|line| notices.contains(&format!("line {line}:"))), "{notices}");
    assert!(notices.contains("5 bad lines"));
}

#[test]
fn an_end_event_decides_its_case_at_once() {
    let mut file = ModelFile::open(&fixture("model.json")).unwrap();
    file.reading.time.clear();
    file.model = serde_json::from_value(json!({
        "labels": ["fine", "unpaid"], "form": "rules", "otherwise": 0,
        "rules": [{"label": 1, "condition": "shipped and not paid"}],
    }))
    .unwrap();
    let options = Options { end: vec!["re:^clos".into()], ..Options::default() };
    let text = "case,event\nA,shipped\nB,shipped\nB,closed\nB,paid\n";
    let (alerts, _) = run(&file, text, &options).unwrap();
    assert_eq!([&alerts[0]["case"], &alerts[1]["case"]], ["B", "A"]);
    assert_eq!(alerts[0]["evidence"], json!([{"event": "shipped", "position": 1}]));
}
