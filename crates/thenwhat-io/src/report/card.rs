//! One rule or pattern, with its figures, its funnel and its examples.

use thenwhat::census::{Tally, funnel};
use thenwhat::data::SpanError;
use thenwhat::evidence::{Evidence, RuleExamples, rule_examples};
use thenwhat::learn::RuleReport;
use thenwhat::model::{Form, Rule, RuleList};
use thenwhat::pattern::{Condition, Pattern};
use thenwhat::{Dataset, Label, Model};

use super::chain::{Chain, shortened};
use super::timeline::{Timeline, common_events};
use crate::study::order_remark;
use crate::words::{count, p_value, ratio, share};

const EXAMPLES: usize = 2;
const FUNNEL_STAGES: usize = 12;

pub(super) struct Card {
    /// Its number, unless it is "otherwise".
    pub number: Option<usize>,
    pub label: String,
    pub condition: Option<Condition<String>>,
    pub chains: Vec<Chain>,
    pub figures: Vec<(String, String)>,
    pub order: Option<String>,
    pub suspects: Vec<String>,
    pub funnel: Vec<Bar>,
    pub timelines: Vec<Timeline>,
}

/// The cases that get so far, and the share of them with the card's label.
pub(super) struct Bar {
    pub step: String,
    pub cases: String,
    pub share: f64,
}

/// The cases from which cards are illustrated.
pub(super) struct Cases<'a> {
    pub data: &'a Dataset,
    /// Whether each event may be named in an example. `None` allows all, and ids too.
    pub may_name: Option<Vec<bool>>,
}

impl<'a> Cases<'a> {
    pub fn new(data: &'a Dataset, details: bool) -> Self {
        Self { data, may_name: (!details).then(|| common_events(data)) }
    }

    pub fn of_rules(&self, model: &Model) -> Result<Vec<RuleExamples>, SpanError> {
        Ok(match model.bind(self.data)? {
            Form::Rules(list) => rule_examples(&list, &model.labels, self.data, EXAMPLES),
            Form::Scorecard(_) => Vec::new(),
        })
    }

    pub fn of_pattern(
        &self,
        pattern: &Pattern<String>,
        label: &str,
    ) -> Result<RuleExamples, SpanError> {
        let rule = Rule { label: Label(0), condition: pattern.bind(self.data)?.into() };
        Ok(rule_examples(
            &RuleList::new(vec![rule], Label(0)),
            &[label.to_owned()],
            self.data,
            EXAMPLES,
        )
        .remove(0))
    }
}

impl Card {
    pub fn new(number: Option<usize>, label: &str, condition: Option<&Condition<String>>) -> Self {
        let literals = condition.iter().flat_map(|condition| &condition.literals);
        Self {
            number,
            label: label.to_owned(),
            chains: literals.map(|literal| Chain::new(&literal.pattern, literal.present)).collect(),
            condition: condition.cloned(),
            figures: Vec::new(),
            order: None,
            suspects: Vec::new(),
            funnel: Vec::new(),
            timelines: Vec::new(),
        }
    }

    /// Adds what was measured on cases that are each called a `noun`.
    pub fn with_evidence(mut self, evidence: &Evidence, noun: &str) -> Self {
        self.figures.extend([
            (format!("{noun}s"), count(evidence.support)),
            ("right (95% interval)".into(), share(evidence.precision)),
            ("lift".into(), ratio(evidence.lift)),
            ("p".into(), p_value(evidence.p_value)),
        ]);
        Self { order: order_remark(evidence), ..self }
    }

    pub fn with_report(mut self, rule: &RuleReport, noun: &str) -> Self {
        self.figures.push(("decides".into(), count(rule.covers)));
        Self { suspects: rule.suspects.clone(), ..self.with_evidence(&rule.held_out, noun) }
    }

    /// Adds the funnel and the examples.
    pub fn illustrate(&mut self, cases: &Cases, found: &RuleExamples) -> Result<(), SpanError> {
        let (data, Some(condition)) = (cases.data, &self.condition) else { return Ok(()) };
        let label = data.labels.as_ref().and_then(|labels| labels.find(&self.label));
        let bar = |step: &str, tally: &Tally| Bar {
            step: shortened(step, 120),
            cases: count(tally.cases),
            share: label.map_or(0, |label| tally.by_label[label.index()]) as f64
                / tally.cases.max(1) as f64,
        };
        self.funnel = vec![bar("all cases", &Tally::of(data.labels.as_ref(), 0..data.len()))];
        let stages = funnel(condition, data)?;
        let stride = stages.len().div_ceil(FUNNEL_STAGES);
        let mut before = "";
        for stage in stages.rchunks(stride.max(1)).rev().filter_map(<[_]>::last) {
            let added = stage.reached.strip_prefix(before).filter(|_| !before.is_empty());
            self.funnel.push(bar(
                &added.map_or(stage.reached.clone(), |added| format!("…{added}")),
                &stage.tally,
            ));
            before = &stage.reached;
        }
        let bound = condition.bind(data)?;
        let examples = found.examples.iter().map(|&case| (case, true));
        let counterexamples = found.counterexamples.iter().take(1).map(|&case| (case, false));
        self.timelines = examples
            .chain(counterexamples)
            .map(|(case, agrees)| Timeline::new(cases, case, &bound, agrees))
            .collect();
        Ok(())
    }
}
