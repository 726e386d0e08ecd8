//! Writing labelled cases in the two forms that are read back: sequence lines and an event table.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use thenwhat::Dataset;
use thenwhat::oracle::spelled;

use crate::read::show_time;

/// Writes `LABEL<TAB>event event ...` for each case. Refuses names that would not read back.
pub fn write_sequence_lines(data: &Dataset, out: &mut dyn Write) -> io::Result<()> {
    let labels = data.labels().map_err(io::Error::other)?;
    let odd_event =
        data.alphabet.iter().find(|name| name.is_empty() || name.contains([' ', '\t', '\r', '\n']));
    if let Some(name) =
        odd_event.or(labels.names.iter().find(|name| name.contains(['\t', '\r', '\n'])))
    {
        return Err(io::Error::other(format!(
            "sequence lines cannot hold the name {name:?}, but an event table can"
        )));
    }
    let (names, mut line): (Vec<_>, _) =
        (data.alphabet.iter().map(str::as_bytes).collect(), Vec::new());
    for (sequence, label) in data.sequences().zip(&labels.of_case) {
        line.clear();
        line.extend_from_slice(labels.names.name(label.0).as_bytes());
        line.push(b'\t');
        for event in sequence.events {
            line.extend(names[event.index()].iter().chain(b" "));
        }
        line.pop_if(|last| *last == b' ');
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}

/// Writes CSV with one event a row, in the columns `case`, `event`, `time` and `label`.
pub fn write_event_table(data: &Dataset, out: &mut dyn Write) -> io::Result<()> {
    let labels = data.labels().map_err(io::Error::other)?;
    let mut table = csv::Writer::from_writer(out);
    let mut write = |row: [&str; 4]| match table.write_record(row).map_err(csv::Error::into_kind) {
        Err(csv::ErrorKind::Io(error)) => Err(error),
        written => written.map_err(|kind| io::Error::other(format!("{kind:?}"))),
    };
    write(["case", "event", "time", "label"])?;
    for (case, sequence) in data.sequences().enumerate() {
        let (id, label) = (data.id(case), labels.names.name(labels.of_case[case].0));
        for (position, &event) in sequence.events.iter().enumerate() {
            write([
                &id,
                data.name(event),
                &show_time(sequence.time(position), data.clock()),
                label,
            ])?;
        }
    }
    table.flush()
}

/// The cases as an object with a list of `sequences` and a list of their `labels`.
pub fn sequences_json(data: &Dataset) -> impl Serialize {
    /// Lists the cases as it goes, since a copy of all their names could be huge.
    struct Sequences<'a>(&'a Dataset);

    impl Serialize for Sequences<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer
                .collect_seq(self.0.sequences().map(|case| spelled(case.events, &self.0.alphabet)))
        }
    }

    #[derive(Serialize)]
    struct Cases<'a> {
        sequences: Sequences<'a>,
        labels: Vec<&'a str>,
    }

    let labels = data
        .labels
        .iter()
        .flat_map(|labels| labels.of_case.iter().map(|label| labels.names.name(label.0)));
    Cases { sequences: Sequences(data), labels: labels.collect() }
}
