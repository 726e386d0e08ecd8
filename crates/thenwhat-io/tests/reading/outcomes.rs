//! The ways of saying what the outcome is, and which events and cases there are.

use serde_json::{Value, json};

use crate::{assert_refused, cases, notes, read, read_files, settings, try_read};

const WARD: &str = "case,event,time
1,admit,2025-03-04 09:00\n1,test,2025-03-04 11:30\n1,note,2025-03-04 12:00
1,return,2025-03-04 12:00\n1,test,2025-03-04 13:00
2,admit,2025-03-04 09:00\n2,leave,2025-03-04 10:00\n";

#[track_caller]
fn ward(given: Value) -> Vec<String> {
    cases(&read("ward.csv", WARD, given))
}

#[test]
fn an_outcome_event_is_cut_off_with_all_that_is_not_before_it() {
    assert_eq!(
        ward(json!({"happens": "return"})),
        ["1=return: admit test", "2=no return: admit leave"]
    );
    assert_eq!(ward(json!({"happens": "return", "lead": "30m"}))[0], "1=return: admit test");
    assert_eq!(ward(json!({"happens": "return", "lead": "31m"}))[0], "1=return: admit");
    assert_eq!(ward(json!({"happens": "re:^(ret|lea)"})), ["1=yes: admit test", "2=yes: admit"]);
    assert_refused(
        try_read("ward.csv", WARD, json!({"happens": "Return"})),
        &["\"Return\"", "\"return\""],
    );
    assert_refused(
        try_read("ward.csv", WARD, json!({"happens": "return", "lead": "5"})),
        &["needs a unit"],
    );
}

#[test]
fn a_case_is_slow_if_it_takes_strictly_longer() {
    let labels = |limit| {
        Vec::from_iter(ward(json!({"longer_than": limit})).iter().map(|case| case[..6].to_owned()))
    };
    assert_eq!(labels("59m"), ["1=slow", "2=slow"]);
    assert_eq!(labels("1h"), ["1=slow", "2=fast"]);
    assert_eq!(labels("median"), ["1=slow", "2=fast"]);
    assert_refused(
        try_read("a.csv", "case,event\n1,a\n", json!({"longer_than": "1h"})),
        &["--time"],
    );
}

#[test]
fn events_can_be_ignored_or_kept() {
    assert_eq!(ward(json!({"ignore": ["test", "re:^[nr]"]})), ["1: admit", "2: admit leave"]);
    assert_eq!(ward(json!({"keep": "test"})), ["1: test test", "2: "]);
    assert_eq!(ward(json!({"keep": "test", "happens": "return"}))[0], "1=return: test");
    assert!(notes(&read("ward.csv", WARD, json!({"ignore": "tset"}))).contains("\"tset\""));
}

#[test]
fn a_stream_is_cut_into_visits_or_chunks() {
    assert_eq!(
        ward(json!({"idle": "1h"})),
        ["1#1: admit", "1#2: test note&return test", "2#1: admit leave"]
    );
    assert_eq!(
        ward(json!({"chunk": "4"})),
        ["1#1: admit test note&return", "1#2: test", "2#1: admit leave"]
    );
    assert_eq!(
        ward(json!({"chunk": "12h"})),
        ["1#1: admit test", "1#2: note&return test", "2#1: admit leave"]
    );
    assert_eq!(read("ward.csv", WARD, json!({"idle": "1h"})).groups, Some(vec![0, 0, 1]));
}

#[test]
fn a_case_needs_one_label_on_some_of_its_rows() {
    let text = "case,event,label\n1,a,\n1,b,won\n2,a,lost\n3,a,\n";
    assert_refused(
        read("a.csv", text, json!({})).labelled(),
        &["line 5", "\"3\"", "--unlabelled drop"],
    );
    assert_eq!(
        cases(&read("a.csv", text, json!({"unlabelled": "drop"}))),
        ["1=won: a b", "2=lost: a"]
    );
    assert_eq!(cases(&read("a.csv", text, json!({"unlabelled": "open"})))[2], "3=open: a");
    let torn = "case,event,label\nT1,a,-\nT1,b,fatal\nT2,a,-\n";
    assert_refused(
        try_read("a.csv", torn, json!({"label": "label"})),
        &["line 3", "\"T1\"", "line 2", "--normal"],
    );
    assert_eq!(
        cases(&read("a.csv", torn, json!({"normal": "-"}))),
        ["T1=anomaly: a b", "T2=normal: a"]
    );
}

#[test]
fn labels_may_come_from_a_table_a_list_of_ids_or_a_line_for_each_case() {
    let with = |data, labels| {
        read_files(&[("data", data), ("labels", labels)], &["data"], json!({"labels": "labels"}))
    };
    let (table, lines) = ("case,event\nA,a\nB,b\n", "a b\nb a\nc\n");
    for labels in
        ["case,label\nB,bad\nA,ok\n", "BlockId;Verdict\nA;ok\nB;bad\n", "A\tok\nB\tbad\nC\tok\n"]
    {
        assert_eq!(cases(&with(table, labels).unwrap()), ["A=ok: a", "B=bad: b"], "{labels}");
    }
    assert_eq!(cases(&with(table, "B\n").unwrap()), ["A=unlisted: a", "B=listed: b"]);
    assert_eq!(cases(&with(lines, "1\n2\n1\n").unwrap()), ["1=1: a b", "2=2: b a", "3=1: c"]);
    let blank = with(table, "case,label\nA,\nB,\n").unwrap();
    assert_refused(blank.labelled(), &["\"A\" has no label"]);
    assert_refused(with(table, "x\ny\nz\n"), &["labels", "none of its 3 lines"]);
    assert_refused(with(table, "case,label\nA,ok\nA,bad\nB,ok\n"), &["line 3", "\"A\""]);
}

#[test]
fn numbers_of_rows_are_not_taken_for_ids() {
    for labels in
        [",order,result\n1,2,bad\n2,1,ok\n", "\"\",\"order\",\"outcome\"\n1,2,bad\n2,1,ok\n"]
    {
        let files = [("data", "case,event\n1,a\n2,b\n"), ("labels", labels)];
        let loaded = read_files(&files, &["data"], json!({"labels": "labels"})).unwrap();
        assert_eq!(cases(&loaded), ["1=ok: a", "2=bad: b"]);
        assert!(notes(&loaded).contains("its column \"order\""));
    }
}

#[test]
fn a_row_of_totals_is_no_case() {
    let loaded = read("a.csv", "case,event,label,cost\n1,a,won,3\nTotal,,,3\n", json!({}));
    assert_eq!(cases(&loaded), ["1=won: a"]);
    assert!(notes(&loaded).contains("left out 1 case"));
}

#[test]
fn labels_may_be_the_names_of_files_or_folders() {
    let files = [("won.csv", "case,event\n1,a\n"), ("lost.csv", "case,event\n1,b\n")];
    let loaded = read_files(&files, &["won.csv", "lost.csv"], json!({"label_by": "file"})).unwrap();
    assert_eq!(cases(&loaded), ["won/1=won: a", "lost/1=lost: b"]);
    let runs = [("runs/fail/1.log", "start\ncrash\n"), ("runs/pass/1.log", "start\nstop\n")];
    let found = cases(&read_files(&runs, &["runs"], json!({"label_by": "folder"})).unwrap());
    assert!(
        found[0].ends_with("1.log=fail: start crash")
            && found[1].ends_with("1.log=pass: start stop")
    );
}

#[test]
fn two_outcomes_are_refused() {
    let given = json!({"happens": "return", "longer_than": "1h"});
    assert_refused(try_read("ward.csv", WARD, given), &["--longer-than or --happens"]);
}

#[test]
fn new_data_is_read_as_the_models_was() {
    let saved = read("ward.csv", WARD, json!({"happens": "return", "ignore": "note"})).reading;
    let new = "Activity;Case ID;Timestamp\nreturn;9;3\nnote;9;1\ntest;9;2\n";
    let loaded =
        thenwhat_io::read::read_from("new.csv", new.as_bytes(), &settings(json!({})).over(&saved));
    assert_eq!(cases(&loaded.unwrap()), ["9=return: test"]);
}

#[test]
fn what_a_model_saved_does_not_bend_new_data_in_silence() {
    let saved = read("a.csv", "case,event,time\n1,a,13/04/2025\n", json!({})).reading;
    let new = |text: &'static str| {
        thenwhat_io::read::read_from("new.csv", text.as_bytes(), &settings(json!({})).over(&saved))
    };
    let dated = "case,event,time,date\n1,b,08:00,2025-03-05\n1,a,09:00,2025-03-04\n";
    assert_eq!(cases(&new(dated).unwrap()), ["1: a b"]);
    assert!(notes(&new("case,event,time\n1,a,03/04/2025\n").unwrap()).contains("day-first"));
    assert_refused(new("nr,event,time,user_id\n1,a,1,ann\n"), &["which column holds the case"]);
}
