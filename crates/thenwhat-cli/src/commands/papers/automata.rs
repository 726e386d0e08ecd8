//! `thenwhat automaton` and `thenwhat compare`

use anyhow::{Result, bail};
use serde_json::json;
use thenwhat::automaton::{self, MAX_STATES};
use thenwhat::pattern::quote;
use thenwhat::{Event, Pattern};
use thenwhat_io::words::counted;

use super::model_or_rule;
use crate::display::{self, Out, printable, row};
use crate::work::Common;

#[derive(clap::Args)]
struct StateLimit {
    /// Give up once an automaton has more states than this
    #[arg(long, value_name = "N", default_value_t = MAX_STATES)]
    max_states: usize,
}

/// Print the minimal automaton of a model or a rule
#[derive(clap::Args)]
#[command(after_help = "Examples:
  thenwhat automaton 'a > a > b'
  thenwhat automaton model.json --json")]
pub struct Automaton {
    /// A model file, or a rule such as 'a > b and not b > a'
    model: String,
    #[command(flatten)]
    limit: StateLimit,
    #[command(flatten)]
    pub common: Common,
}

impl Automaton {
    pub fn run(&self, out: Out) -> Result<()> {
        let automaton =
            automaton::Automaton::of_model(&model_or_rule(&self.model)?, self.limit.max_states)?;
        if self.common.json {
            return Ok(display::json(out, &automaton)?);
        }
        let automaton::Automaton { events, labels, dfa } = &automaton;
        let mut rows = vec![row!["state", "label", "moves"]];
        for state in 0..dfa.states() as u32 {
            let next = |event: usize| dfa.next(state, Event(event as u32));
            let usual = next(events.len());
            let special = events.iter().enumerate().filter(|&(event, _)| next(event) != usual);
            let mut moves: Vec<_> = special
                .map(|(event, name)| format!("{} -> {}", quote(name), next(event)))
                .collect();
            moves.extend((usual != state).then(|| format!("any other -> {usual}")));
            rows.push(row![state, labels[dfa.label(state).index()], moves.join(", ")]);
        }
        let states = counted(dfa.states(), "state");
        writeln!(
            out,
            "{states}. The start is 0, and an event with no move leaves the state as it is.\n"
        )?;
        Ok(display::table(out, "rll", &rows)?)
    }
}

/// Prove two models or rules equivalent, or give a shortest sequence on which they differ
#[derive(clap::Args)]
#[command(after_help = "Examples:
  thenwhat compare old.json new.json
  thenwhat compare 'a and b' 'a > b'")]
pub struct Compare {
    /// A model file, or a rule, which labels sequences yes and no
    first: String,
    /// Another
    second: String,
    #[command(flatten)]
    limit: StateLimit,
    #[command(flatten)]
    pub common: Common,
}

impl Compare {
    pub fn run(&self, out: Out) -> Result<()> {
        let (first, second) = (model_or_rule(&self.first)?, model_or_rule(&self.second)?);
        if !first.labels.iter().any(|label| second.labels.contains(label)) {
            let (first, second) = (&first.labels, &second.labels);
            bail!("they have no label in common: {first:?} against {second:?}");
        }
        let difference = automaton::compare(&first, &second, self.limit.max_states)?;
        match difference {
            _ if self.common.json => display::json(
                out,
                &json!({"equivalent": difference.is_none(), "difference": difference}),
            )?,
            None => writeln!(out, "Equivalent: they give every sequence the same label.")?,
            Some(automaton::Difference { sequence, labels }) => {
                let [first, second] = labels.map(|label| printable(&label));
                writeln!(
                    out,
                    "Not equivalent. A shortest sequence on which they differ is\n  {}",
                    Pattern::gapped(sequence)
                )?;
                writeln!(out, "The first says {first}, and the second says {second}.")?;
            }
        }
        Ok(())
    }
}
