//! Tables as text: dialects, encodings, headers and bad rows.

use std::io::Write;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::{assert_refused, cases, notes, read, read_files, try_read};

const CLEAN: &str = "case,event,time\n7,pay,2\n8,prüfen,1\n7,order,1\n";
const CASES: [&str; 2] = ["7: order pay", "8: prüfen"];

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_cases() {
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(order).collect()
    };
    let (early, late) = CLEAN.as_bytes().split_at(20);
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace("case,event,time", " Case , EVENT,\"Time\""),
        CLEAN.replace('ü', "u\u{308}"),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        format!("Orders, March\n\n{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace("8,", "case,event,time\n8,"),
    ];
    let binaries: [Vec<u8>; 5] = [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzip(CLEAN.as_bytes()),
        [gzip(early), gzip(late)].concat(),
        zstd::encode_all(CLEAN.as_bytes(), 1).unwrap(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain(binaries) {
        for name in ["events.csv", "events"] {
            for given in [json!({}), json!({"case": "case", "event": "event", "time": "time"})] {
                let text = String::from_utf8_lossy(&bytes);
                assert_eq!(cases(&read(name, &bytes, given)), CASES, "{text:?}");
            }
        }
    }
}

#[test]
fn well_formed_text_is_read_as_the_csv_crate_wrote_it() {
    let pieces = ["a", "b", "é", ",", ";", "\t", "\"", "\n", " ", "\\", "'"];
    for seed in 0..300 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        // Now and then there is enough for several blocks, cut wherever they happen to end.
        let rows = if seed % 50 == 0 { 20_000 } else { 12 };
        let styles = [csv::QuoteStyle::Necessary, csv::QuoteStyle::Always];
        let mut writer = csv::WriterBuilder::new()
            .delimiter(*b",;\t|".choose(&mut random).unwrap())
            .quote_style(*styles.choose(&mut random).unwrap())
            .from_writer(Vec::new());
        writer.write_record(["note", "case", "event"]).unwrap();
        let mut cell = || -> String {
            (0..random.random_range(0..6)).map(|_| *pieces.choose(&mut random).unwrap()).collect()
        };
        let mut expected = Vec::new();
        for row in 0..rows {
            let event = format!("<{}>", cell());
            writer.write_record([&cell(), &row.to_string(), &event]).unwrap();
            expected.push(format!("{row}: {event}"));
        }
        let loaded = read("random.csv", writer.into_inner().unwrap(), json!({}));
        assert!(cases(&loaded) == expected, "seed {seed}");
    }
}

#[test]
fn ids_and_names_are_text() {
    let loaded = read("a.csv", "case,event\n007,NA\n7,null\n7.0,01\nNA,1\n", json!({}));
    assert_eq!(cases(&loaded), ["007: NA", "7: null", "7.0: 01", "NA: 1"]);
}

#[test]
fn quotes_may_be_escaped_with_backslashes_or_stand_in_the_text() {
    let escaped = "case,event\n1,\"say \\\"hi\\\", twice\"\n";
    assert_eq!(cases(&read("a.csv", escaped, json!({}))), ["1: say \"hi\", twice"]);
    assert_eq!(
        cases(&read("a.csv", "case,event\n1,5\" nail\n1,b\n", json!({}))),
        ["1: 5\" nail b"]
    );
}

#[test]
fn a_bad_row_is_refused_by_line_or_else_counted() {
    let bad_rows = [
        ("9,\"open,1", "never closed"),
        ("9,a,1,extra", "4 cells"),
        ("9", "1 cells"),
        ("9,a,soon", "\"soon\""),
        ("9,a,", "missing"),
    ];
    for (row, cause) in bad_rows {
        let text = CLEAN.replace("8,", &format!("{row}\n8,"));
        assert_refused(
            try_read("a.csv", &text, json!({})),
            &["a.csv, line 3", cause, "--skip-bad-rows"],
        );
        let loaded = read("a.csv", &text, json!({"skip_bad_rows": true}));
        assert_eq!(cases(&loaded), CASES);
        assert!(notes(&loaded).contains("1 bad row, starting at a.csv, line 3"));
    }
}

#[test]
fn rows_without_a_case_or_an_event_are_reported() {
    let loaded = read("a.csv", "case,event\n,a\n1,\n2,b\n", json!({}));
    assert_eq!(cases(&loaded), ["1: ", "2: b"]);
    assert!(notes(&loaded).contains("1 line with no case id, starting at a.csv, line 2"));
    assert!(notes(&loaded).contains("1 line with a case id but no event"));
}

#[test]
fn another_encoding_has_to_be_named() {
    let latin = b"case,event,time\n7,pay,2\n8,pr\xfcfen,1\n7,order,1\n";
    assert_refused(try_read("a.csv", latin, json!({})), &["line 3", "--encoding"]);
    assert_eq!(cases(&read("a.csv", latin, json!({"encoding": "windows-1252"}))), CASES);
}

#[test]
fn missing_columns_are_listed_and_suggested() {
    assert_refused(
        try_read("a.csv", CLEAN, json!({"time": "at"})),
        &["\"at\"", "\"case\", \"event\""],
    );
    let unusual = "nr,step,when\nT1,open,2025-03-04 09:00\nT1,shut,2025-03-04 10:00\nT2,open,2025-03-05 09:00\n";
    assert_refused(try_read("a.csv", unusual, json!({})), &["--case nr --event step --time when"]);
    assert_refused(
        try_read("a.csv", "case,event,event\n1,a,b\n", json!({"event": "event"})),
        &["two columns"],
    );
}

#[test]
fn a_named_case_turns_guessing_off() {
    let loaded = read("a.csv", CLEAN, json!({"case": "case", "event": "event"}));
    assert_eq!(cases(&loaded), ["7: pay order", "8: prüfen"]);
}

#[test]
fn columns_without_names_are_numbered_and_may_be_joined() {
    let headless = "7,pay,2025-03-04 09:00\n8,pay,2025-03-04 10:00\n";
    assert_refused(try_read("a.csv", headless, json!({})), &["holds data", "--no-header"]);
    let given = json!({"no_header": true, "case": "1", "event": ["2", "3"]});
    assert_eq!(cases(&read("a.csv", "7,pay,start\n7,pay,end\n", given)), ["7: pay+start pay+end"]);
}

#[test]
fn a_cell_may_hold_a_whole_case() {
    let lists = [
        "['a', 'b c']",
        "[\"\"a\"\",\"\"b c\"\"]",
        "{a,\"\"b c\"\"}",
        "a > b c",
        "a->b c",
        "a;b c",
    ];
    for list in lists {
        let loaded = read("a.csv", format!("id,events,label\nk,\"{list}\",1\nm,,0\n"), json!({}));
        assert_eq!(cases(&loaded), ["k=1: a b c", "m=0: "], "{list}");
        assert_eq!(loaded.data.events.len(), 2);
    }
    let cut = "events\n[a b]\n[c]\n[a b\n";
    assert_refused(try_read("a.csv", cut, json!({})), &["line 4", "\"[a b\"", "brackets"]);
    let timed = "events,times\n\"[a, b, c]\",\"[3, 1, 1]\"\n";
    assert_eq!(cases(&read("a.csv", timed, json!({"time": "times"}))), ["1: b&c a"]);
}

#[test]
fn a_folder_is_one_table_whatever_the_order_of_its_columns() {
    let files = [
        ("in/part-0.csv", "case,event,time\n7,pay,2\n8,prüfen,1\n"),
        ("in/part-1.csv", "time;event;case\n1;order;7\n"),
        ("in/part-2.csv", ""),
        ("in/_SUCCESS", "done"),
    ];
    let loaded = read_files(&files, &["in"], json!({})).unwrap();
    assert_eq!(cases(&loaded), CASES);
    assert!(notes(&loaded).contains("part-2.csv, which is empty"));
    assert!(loaded.place(0, 0).unwrap().to_string().ends_with("part-1.csv, line 2"));
    let unlike = [files[0], ("in/z.csv", "case,event\n7,a\n")];
    assert_refused(read_files(&unlike, &["in"], json!({})), &["z.csv", "no times"]);
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let rows: Vec<[u32; 3]> =
        (0..150_000).map(|_| [5000, 30, 900].map(|most| random.random_range(0..most))).collect();
    let lines = rows.iter().map(|[case, event, time]| format!("c{case},e{event},{time}\n"));
    let text = format!("case,event,time\n{}", String::from_iter(lines));
    let mut expected: Vec<_> = rows.iter().collect();
    let mut first_seen = std::collections::HashMap::new();
    rows.iter().enumerate().for_each(|(row, [case, ..])| _ = first_seen.entry(case).or_insert(row));
    expected.sort_by_key(|[case, _, time]| (first_seen[case], time));
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let data = pool.install(|| read("a.csv", &text, json!({}))).data;
        let names = data.events.iter().map(|&event| data.name(event).to_owned());
        assert!(names.eq(expected.iter().map(|[_, event, _]| format!("e{event}"))));
    }
}

#[test]
fn empty_and_cut_files_are_refused_by_name() {
    for empty in ["", "\n \n", "case,event\n"] {
        assert_refused(try_read("a.csv", empty, json!({})), &["a.csv", "no data"]);
    }
    for packed in [gzip(CLEAN.as_bytes()), zstd::encode_all(CLEAN.as_bytes(), 1).unwrap()] {
        for length in 6..packed.len() {
            assert_refused(
                try_read("a.csv.gz", &packed[..length], json!({})),
                &["a.csv.gz", "cut short"],
            );
        }
    }
}
