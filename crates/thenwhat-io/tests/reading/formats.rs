//! The formats that are text, each against the points of its specification.
//! Parquet, Arrow and xlsx are tested from Python, on files that other libraries write.

use std::io::Read;

use serde_json::json;
use thenwhat_io::Reading;
use thenwhat_io::read::{limits, read_from};

use crate::{assert_refused, cases, notes, read, read_files, try_read};

pub const XES: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="2.0" xmlns="http://www.xes-standard.org/">
  <global scope="event"><string key="concept:name" value="__INVALID__"/></global>
  <string key="concept:name" value="the log"/>
  <!-- <trace><event/></trace> -->
  <trace>
    <event>
      <string value="R&amp;D &#233;" key="concept:name"><string key="concept:name" value="meta"/></string>
      <date key="time:timestamp" value="2025-03-04T10:00:00.000+01:00"/>
    </event>
    <event>
      <list key="parts"><values><string key="concept:name" value="part"/></values></list>
      <date key="time:timestamp" value="2025-03-04T09:00:00Z"/>
      <string key='concept:name' value='pay'/>
    </event>
    <string key="concept:name" value="7"/><boolean key="won" value="true"/>
  </trace>
  <trace><string key="concept:name" value="7"/><boolean key="won" value="false"/></trace>
</log>"#;
pub const JSONL: &str = r#"{"user": {"id": 7}, "event": "p\u0061y", "time": 2, "tags": [{"x": null}]}

{"time": 1, "event": "order", "user": {"name": "Ann", "id": 7}}
{"user": {"id": 7.0}, "event": "view", "time": 1}
"#;
pub const SPMF: &str = "@CONVERTED_FROM_TEXT\n@ITEM=1=apple\n# note\n1 2 -1 3 -1 -2\n\n3 -1 -2\n";
pub const FASTA: &str = ">p1 a peptide\nGLf\n; note\n 4 DI*\n\n>p2\n>p1\nK\n";

#[test]
fn sequence_lines_have_a_label_and_events_or_only_events() {
    let loaded = read("a.tsv", "yes\ta  b\r\n\nno\t\nno\nnot sure\ta-long-name é\n", json!({}));
    assert_eq!(cases(&loaded), ["1=yes: a b", "2=no: ", "3=no: ", "4=not sure: a-long-name é"]);
    let quoted = read("a.tsv", "\"yes\"\t\"a\u{a0}5\"\" b\"\n0\t\"\"\n", json!({}));
    assert_eq!(cases(&quoted), ["1=yes: a 5\" b", "2=0: "]);
    let prose = read("a.tsv", "yes\t\" a \"\nno\tb\n", json!({}));
    assert_eq!(cases(&prose), ["1=yes: \" a \"", "2=no: b"]);
    assert_eq!(cases(&read("a.txt", "a b\n\nc\n", json!({}))), ["1: a b", "2: c"]);
    assert_refused(try_read("a.tsv", "yes\ta\nno a b\n", json!({})), &["line 2", "one tab"]);
    assert_refused(try_read("a.tsv", "7\topen\t12\n", json!({})), &["line 1", "--case"]);
}

#[test]
fn each_xes_trace_is_a_case_in_the_order_of_the_file() {
    let loaded = read("a.xes", XES, json!({"label": "case:won"}));
    assert_eq!(cases(&loaded), ["7=true: R&D é pay", "7#2=false: "]);
    assert!(notes(&loaded).contains("1 repeated case id"));
    assert_eq!(loaded.place(0, 1).unwrap().line, Some(11));
    assert_eq!(cases(&read("a", XES, json!({"ties": "simultaneous"})))[0], "7: R&D é&pay");
}

#[test]
fn xes_is_read_in_the_encoding_that_it_declares() {
    let text = XES.replace("UTF-8", "ISO-8859-1").replace("&#233;", "é");
    let latin: Vec<u8> = text.chars().map(|c| c as u8).collect();
    assert_eq!(cases(&read("a.xes", latin, json!({})))[0], "7: R&D é pay");
}

#[test]
fn an_xes_attribute_may_first_appear_late_in_the_file() {
    let trace = |own| {
        format!(r#"<trace>{own}<event><string key="concept:name" value="a"/></event></trace>"#)
    };
    let late = trace(r#"<boolean key="lost" value="true"/>"#);
    let text = format!("<log>{}{late}</log>", trace("").repeat(6000));
    let found = cases(&read("a.xes", text, json!({"label": "case:lost", "unlabelled": "false"})));
    assert_eq!(found[5999..], ["6000=false: a", "6001=true: a"]);
}

#[test]
fn xes_that_is_cut_short_is_refused() {
    for length in 1..XES.len() {
        assert_refused(try_read("a.xes", &XES[..length], json!({})), &["a.xes"]);
    }
}

#[test]
fn json_fields_are_columns_by_their_paths() {
    let expected = ["7: order pay", "7.0: view"];
    assert_eq!(cases(&read("a.jsonl", JSONL, json!({}))), expected);
    let array = format!(
        "[\n{}\n]",
        Vec::from_iter(JSONL.lines().filter(|line| !line.is_empty())).join(",\n")
    );
    assert_eq!(
        cases(&read("a", array, json!({"case": "user.id", "event": "event", "time": "time"}))),
        expected
    );
    assert_eq!(
        cases(&read("a", r#"{"events": ["a b", 1], "label": true}"#, json!({}))),
        ["1=true: a b 1"]
    );
    assert_refused(
        try_read("a.jsonl", format!("{JSONL}{{\"user\n"), json!({})),
        &["line 5", "--skip-bad-rows"],
    );
}

#[test]
fn spmf_itemsets_are_simultaneous() {
    assert_eq!(cases(&read("a.txt", SPMF, json!({}))), ["1: apple&2 3", "2: 3"]);
    let timed = read("a.spmf", "<0> 1 -1 <5> 2 -1 -2\n", json!({})).data.times.unwrap();
    assert_eq!(timed.ticks, [0, 5_000_000_000]);
    assert_refused(try_read("a.spmf", "1 -1 -2\n1 -1 2\n", json!({})), &["line 2", "-2"]);
    assert_refused(try_read("a.spmf", "1 x -1 -2\n", json!({})), &["line 1", "\"x\""]);
}

#[test]
fn each_letter_of_fasta_is_an_event() {
    assert_eq!(cases(&read("a", FASTA, json!({}))), ["p1: G L F D I *", "p2: ", "p1#2: K"]);
    assert_refused(try_read("a.fa", ">p\nAC\nA?\n", json!({})), &["line 3", "'?'"]);
    let files = [("amp.train.fa", ">1\nK\n"), ("decoy.train.fa", ">2\nE\n")];
    let loaded = read_files(&files, &["amp.train.fa", "decoy.train.fa"], json!({})).unwrap();
    assert_eq!(cases(&loaded), ["1=amp: K", "2=decoy: E"]);
    let long = read("a.fa", ">x\nACGT\nACGT\n".repeat(20_000), json!({})).data;
    assert!(long.len() == 20_000 && long.sequences().all(|case| case.events.len() == 8));
}

#[test]
fn other_kinds_of_file_are_refused_by_name() {
    let kinds: [(&[u8], _); 5] = [
        (b"{\"ocel:events\": {}}", "OCEL"),
        (b"SQLite format 3\0", "SQLite"),
        (b"\xfd7zXZ\0\0", "xz"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "xls"),
        (b"<?xml version=\"1.0\"?><html/>", "<html>"),
    ];
    for (bytes, kind) in kinds {
        assert_refused(try_read("a", bytes, json!({})), &[kind]);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let deep = format!("{}1{}", "{\"a\":".repeat(5000), "}".repeat(5000));
    assert_refused(try_read("a.jsonl", deep, json!({})), &["nesting"]);
    assert_refused(
        try_read("a.xes", format!("<log>{}", "<a>".repeat(5000)), json!({})),
        &["nesting"],
    );
    let endless = b"yes\ta\n".chain(std::io::repeat(b'a'));
    assert_refused(read_from("a.tsv", endless, &Reading::default()), &["line 2", "256 MiB"]);
    let blanks = format!("{}\n", " ".repeat(4095)).repeat(256);
    let blanks = zstd::encode_all(blanks.as_bytes(), 1).unwrap();
    let frames = limits::FREELY_UNPACKED_BYTES as usize >> 19;
    let bomb = [
        zstd::encode_all(&b"{\"case\": 1, \"event\": 2}\n"[..], 1).unwrap(),
        blanks.repeat(frames),
    ];
    assert_refused(try_read("a.jsonl.zst", bomb.concat(), json!({})), &["500 times"]);
}
