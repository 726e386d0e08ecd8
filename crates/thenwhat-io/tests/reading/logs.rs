//! Raw logs: cases from lines, and events from messages.

use serde_json::json;
use thenwhat_io::read::read_from;

use crate::{assert_refused, cases, notes, read, settings, try_read};

pub const LOG: &str = "\
2025-03-04 09:00:00,120 INFO req=17 opened /var/db/a.idx in 12 ms
2025-03-04 09:00:00,120 INFO req=18 opened /var/db/b.idx in 7 ms
2025-03-04 09:00:01,000 \x1b[31mERROR\x1b[0m req=17 lost 10.0.0.7:80
    at Pool.take(Pool.java:41)
2025-03-04 09:00:02,000 INFO merged req=17 req=18
2025-03-04 09:00:03,000 INFO idle
";

fn templates(messages: impl IntoIterator<Item = String>) -> Vec<String> {
    let text = Vec::from_iter(messages).join("\n");
    let mut templates = read("a.log", text, json!({"chunk": "5"})).reading.templates;
    templates.sort();
    templates
}

#[test]
fn a_line_belongs_to_each_case_that_it_names() {
    let loaded = read("app.log", LOG, json!({"case_pattern": r"req=(\d+)", "bad_line": "ERROR"}));
    let (opened, merged) = ("INFO req=<*> opened <*> in <*> ms", "INFO merged req=<*> req=<*>");
    let expected = [
        format!("17=anomaly: {opened} ERROR req=<*> lost <*> {merged}"),
        format!("18=normal: {opened} {merged}"),
    ];
    assert_eq!(cases(&loaded), expected);
    assert!(
        notes(&loaded)
            .contains("1 line without the form of the others, starting at app.log, line 4")
    );
    assert!(notes(&loaded).contains("1 line with no case id, starting at app.log, line 6"));
    assert_eq!(loaded.place(0, 1).unwrap().line, Some(3));
}

#[test]
fn a_log_needs_to_be_told_what_a_case_is() {
    assert_refused(try_read("app.log", LOG, json!({})), &[r"--case-pattern 'request=(\w+)'"]);
    assert_refused(
        try_read("app.log", LOG, json!({"case_pattern": "job="})),
        &["no row has a case id"],
    );
    assert_refused(try_read("app.log", LOG, json!({"case_pattern": "("})), &["unclosed group"]);
}

#[test]
fn a_line_format_gives_a_log_columns() {
    let text = "- Mar  4 09:00:00 [db] up\nFATAL Mar  4 09:00:01 [web]  down 3 times\n";
    let format = "<label> <time> [<host>] <message>";
    let loaded = read("a.txt", text, json!({"line_format": format, "case": "host", "normal": "-"}));
    assert_eq!(cases(&loaded), ["db=normal: up", "web=anomaly: down <*> times"]);
}

#[test]
fn words_with_many_values_become_wildcards_and_alternatives_stay_apart() {
    let users = ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal", "ivy"];
    let lines = ["failed", "succeeded"]
        .map(|end| users.map(|user| format!("login of user {user} has {end}")));
    assert_eq!(
        templates(lines.concat()),
        ["login of user <*> has failed", "login of user <*> has succeeded"]
    );
}

#[test]
fn messages_that_share_only_their_opening_stay_apart() {
    let ends = [
        "disk is full",
        "fan has stopped",
        "link went down",
        "cache was flushed",
        "job got killed",
        "node came up",
        "bus looks busy",
        "clock runs slow",
        "lock still held",
    ];
    assert_eq!(
        templates(ends.map(|end| format!("node RAS KERNEL core FATAL {end}"))).len(),
        ends.len()
    );
}

#[test]
fn saved_templates_name_new_messages_and_none_are_mined() {
    let saved = settings(json!({"chunk": "9", "templates": ["login of user <*> has failed"]}));
    let text = "login of user zoe has failed\ndisk 3 is full\n";
    let loaded = read_from("b.log", text.as_bytes(), &settings(json!({})).over(&saved)).unwrap();
    assert_eq!(cases(&loaded), ["b.log#1: login of user <*> has failed disk <*> is full"]);
    assert_eq!(loaded.reading.templates, saved.templates);
    assert!(notes(&loaded).contains("1 kind of message, such as \"disk <*> is full\""));
}

#[test]
fn the_order_of_the_lines_stands_where_time_runs_backwards() {
    let text = "2025-03-04 09:00:05 one\n2025-03-04 09:00:01 two\n";
    let loaded = read("a.log", text, json!({"case_per_file": true}));
    assert_eq!(cases(&loaded), ["a.log: one two"]);
    assert!(notes(&loaded).contains("--time time"));
    assert_eq!(
        cases(&read("a.log", text, json!({"case_per_file": true, "time": "time"}))),
        ["a.log: two one"]
    );
}

#[test]
fn a_word_that_changes_within_a_case_is_a_step_and_one_that_stays_is_a_value() {
    let steps = ["new", "held", "paid", "picked", "packed", "sent", "lost", "found", "closed"];
    let users = ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal", "ivy"];
    let lines = (0..18).flat_map(|order| {
        steps.map(|step| format!("order {order} of user {} is now {step}\n", users[order % 9]))
    });
    let loaded = read("a.log", String::from_iter(lines), json!({"case_pattern": r"order (\d+)"}));
    let expected = steps.map(|step| format!("order <*> of user <*> is now {step}"));
    assert_eq!(cases(&loaded)[0], format!("0: {}", expected.join(" ")));
}

#[test]
fn a_stack_trace_can_make_its_line_bad_wherever_the_log_is_cut_into_blocks() {
    let entry = |id: usize| {
        let cause = if id.is_multiple_of(3) { "NullPointer" } else { "Retry" };
        format!(
            "2025-03-04 09:00:00 req={id} failed\n{}Caused by: {cause}\n",
            "  at main\n".repeat(40)
        )
    };
    let text = String::from_iter((0..3000).map(entry)) + "2025-03-04 09:00:01 NullPointer\n";
    let loaded = read("a.log", text, json!({"case_pattern": r"req=(\d+)", "bad_line": "Null"}));
    for (id, case) in cases(&loaded).iter().enumerate() {
        assert_eq!(case.contains("anomaly"), id % 3 == 0, "{case}");
    }
    assert!(notes(&loaded).contains("1 line that would be bad"));
}
