//! Sound files, damaged at random. Each must be read or refused, and never cause a panic.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::{cases, formats, logs, notes, try_read};

const TOKENS: [&str; 24] = [
    "\"",
    "\\",
    "\n",
    "\r",
    "\t",
    " ",
    ",",
    ";",
    "\0",
    "é",
    "\u{feff}",
    "\x1b[",
    "-",
    "+",
    ":",
    ".",
    "[",
    "<",
    ">",
    "e99",
    "99999999999999999999",
    "9223372036",
    "-1",
    "<*>",
];

fn mutate(bytes: &mut Vec<u8>, random: &mut ChaCha8Rng) {
    let start = random.random_range(0..=bytes.len());
    let end = (start + random.random_range(0..6)).min(bytes.len());
    let replacement = match random.random_range(0..5) {
        0 => Vec::new(),
        1 => vec![random.random()],
        2 => vec![random.random_range(b'0'..=b'9'); end - start],
        3 => bytes[random.random_range(0..=start)..end].to_vec(),
        _ => TOKENS.choose(random).unwrap().as_bytes().to_vec(),
    };
    bytes.splice(start..end, replacement);
}

#[test]
fn damaged_files_are_read_or_refused() {
    let dated = |times: &[&str]| {
        let rows = times.iter().map(|time| format!("7;a;{time}\n"));
        format!("case;event;time\n{}", String::from_iter(rows))
    };
    let samples = [
        (
            "a.tsv",
            "yes\ta b c\nno\t\nno\tlong-event-name é\n".into(),
            json!({"happens": "b", "lead": "1"}),
        ),
        ("a.csv", "Title\ncase,event,label\n1,\"a,\"\"b\"\"\n c\",x\n2,d,y\n".into(), json!({})),
        ("a.csv", "events,time\n\"['a', 'b']\",\"[1, 2]\"\n".into(), json!({"time": "time"})),
        (
            "a.csv",
            dated(&["2025-03-04T09:00:00.5+01:00", "Tue, 4 Mar 2025 9:00 PM GMT"]),
            json!({"idle": "1h"}),
        ),
        ("a.csv", dated(&["13/03/25 9:00", "04/03/25 10:00"]), json!({"time_zone": "Asia/Tehran"})),
        (
            "a.csv",
            dated(&["1741078800.5", "1.7e9"]),
            json!({"longer_than": "median", "chunk": "1d"}),
        ),
        ("a.csv", dated(&["45720.375"]), json!({"time_format": "excel"})),
        ("a.csv", dated(&["04.03.2025 09h"]), json!({"time_format": "%d.%m.%Y %Hh"})),
        ("a.log", logs::LOG.into(), json!({"case_pattern": r"req=(\d+)"})),
        (
            "a.log",
            logs::LOG.into(),
            json!({"line_format": "<time> <level> <message>", "chunk": "2"}),
        ),
        ("a.xes", formats::XES.into(), json!({})),
        ("a", formats::JSONL.into(), json!({"skip_bad_rows": true})),
        ("a", formats::SPMF.into(), json!({"skip_bad_rows": true})),
        ("a", formats::FASTA.into(), json!({"skip_bad_rows": true})),
    ];
    let rounds = std::env::var("THENWHAT_MUTATIONS").map_or(1000, |rounds| rounds.parse().unwrap());
    for (name, text, given) in samples {
        let (mut random, mut read) = (ChaCha8Rng::seed_from_u64(0), 0);
        for _ in 0..rounds {
            let mut bytes = String::into_bytes(text.clone());
            (0..random.random_range(1..5)).for_each(|_| mutate(&mut bytes, &mut random));
            match try_read(name, &bytes, given.clone()) {
                Err(error) => assert!(error.place().is_some(), "{error}"),
                Ok(loaded) => {
                    assert_eq!(cases(&loaded).len(), loaded.summary().cases, "{}", notes(&loaded));
                    assert!(
                        loaded.data.sequences().all(|case| case.times.is_none_or(<[_]>::is_sorted))
                    );
                    read += 1;
                }
            }
        }
        assert!(read > rounds / 100, "only {read} variants of {text:?} got through");
    }
}
