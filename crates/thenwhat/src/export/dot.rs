//! A model's minimal automaton, for Graphviz.

use std::collections::BTreeMap;

use super::ExportError;
use crate::automaton::{Automaton, AutomatonError, MAX_STATES, State};
use crate::data::Event;
use crate::model::Model;
use crate::pattern::quote;

/// The most states that are drawn. A larger graph is past reading, and takes minutes to lay out.
pub const MOST_STATES: usize = 500;

/// The automaton in the DOT language. Each state shows the label of a case that ends there.
///
/// An event with no edge of its own takes the dashed edge, or stays put if there is none.
pub fn graph(model: &Model) -> Result<String, ExportError> {
    let Automaton { events, labels, dfa } = Automaton::of_model(model, MAX_STATES)?;
    if dfa.states() > MOST_STATES {
        return Err(AutomatonError::TooLarge(MOST_STATES).into());
    }
    let mut lines = vec![
        "rankdir=LR".to_owned(),
        "node [shape=box, style=rounded]".to_owned(),
        "start [shape=point]".to_owned(),
        "start -> 0".to_owned(),
    ];
    for state in 0..dfa.states() as State {
        let label = dfa.label(state);
        let outline = if label == dfa.label(0) { "" } else { ", peripheries=2" };
        lines.push(format!("{state} [label=\"{}\"{outline}]", text(&labels[label.index()])));

        let usual = dfa.next(state, Event(events.len() as u32));
        let mut edges: BTreeMap<State, Vec<String>> = BTreeMap::new();
        for (event, name) in (0..).map(Event).zip(&events) {
            edges.entry(dfa.next(state, event)).or_default().push(text(name));
        }
        for (target, names) in edges.into_iter().filter(|&(target, _)| target != usual) {
            lines.push(format!("{state} -> {target} [label=\"{}\"]", names.join("\\n")));
        }
        lines.extend((usual != state).then(|| format!("{state} -> {usual} [style=dashed]")));
    }
    Ok(format!("digraph model {{\n  {};\n}}\n", lines.join(";\n  ")))
}

/// A name, escaped for a label, where Graphviz also reads entities. One that has characters
/// that cannot be drawn is quoted as in a pattern.
fn text(name: &str) -> String {
    let name = if name.contains(char::is_control) { quote(name) } else { name.into() };
    name.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
