//! How strongly a condition goes with a label, and whether that is down to order.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::data::{Dataset, Event, Label, Labels, Sequence};
use crate::pattern::{Condition, Literal, Pattern};
use crate::stats::{Estimate, Support, fisher_p_value, stratified_p_value};

const SIGNIFICANCE: f64 = 0.05;

/// What some cases say of a rule or a pattern.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    /// How many of them it covers.
    pub support: u64,
    /// The share of those that have its label.
    pub precision: Option<Estimate>,
    /// How many times commoner the label is among those than among all.
    pub lift: Option<Estimate>,
    /// The chance of as good a result by luck, corrected for the rivals that were tried.
    pub p_value: f64,
    /// Whether the order matters, unless it speaks of none.
    pub order: Option<Order>,
}

/// A condition set against the same events in any order and at any time.
#[derive(Clone, Debug, Serialize)]
pub struct Order {
    /// Whether, among cases that have them about as often, the condition tells more, at the 5% level.
    pub matters: bool,
    /// The chance of its seeming to by luck.
    pub p_value: f64,
    /// The precision of the events in any order.
    pub any_order_precision: Option<f64>,
    /// That simpler condition, as `count` reads it, unless the language cannot state it.
    pub any_order: Option<String>,
}

/// The cases on which evidence for a label is gathered.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The data.
    pub data: &'a Dataset,
    /// Its labels.
    pub labels: &'a Labels,
    /// The label in question.
    pub label: Label,
    /// The cases to look at.
    pub cases: &'a [usize],
    /// How many conditions these cases might have been asked about. P-values are multiplied by it.
    pub rivals: f64,
}

impl Scope<'_> {
    /// The evidence for `condition`, or for "otherwise", when only the cases `reaching` are put to it.
    pub fn evidence(&self, condition: Option<&Condition>, reaching: &[usize]) -> Evidence {
        let support_of = |&case: &usize| Support::of_case(self.labels.of_case[case] == self.label);
        let total = self.cases.iter().map(support_of).sum();
        let loose: Vec<_> = condition
            .iter()
            .flat_map(|condition| &condition.literals)
            .map(|literal| (literal.pattern.in_any_order(), literal.present))
            .collect();
        let needs_its_parts =
            loose.iter().all(|(parts, present)| *present && parts.iter().all(|part| part.present));
        let ordered =
            condition.filter(|condition| condition.patterns().any(Pattern::speaks_of_order));
        let likeness = ordered.map(Likeness::new);
        // By whether the case has the events in any order, then by whether the condition holds.
        let mut table = [[Support::default(); 2]; 2];
        let mut strata: BTreeMap<_, [Support; 2]> = BTreeMap::new();
        for case in reaching {
            let sequence = self.data.sequence(*case);
            let passes = |part: &Literal| part.pattern.occurs_in(sequence) == part.present;
            let in_any_order =
                loose.iter().all(|(parts, present)| parts.iter().all(passes) == *present);
            let may_hold = in_any_order || !needs_its_parts;
            let holds = may_hold && condition.is_none_or(|condition| condition.holds_in(sequence));
            table[usize::from(in_any_order)][usize::from(holds)] += support_of(case);
            if let Some(likeness) = likeness.as_ref().filter(|_| may_hold) {
                strata.entry(likeness.of(sequence)).or_default()[usize::from(holds)] +=
                    support_of(case);
            }
        }
        let covered = table[0][1] + table[1][1];
        let reached = table.as_flattened().iter().copied().sum();
        let corrected = |p_value: f64| (p_value * self.rivals.max(1.0)).min(1.0);
        let order = ordered.map(|_| {
            let strata = strata.into_values().map(|[fails, holds]| (holds, fails + holds));
            let p_value = corrected(stratified_p_value(strata));
            let any_order = table[1][0] + table[1][1];
            Order {
                matters: p_value < SIGNIFICANCE,
                p_value,
                any_order_precision: Estimate::share(any_order.tp, any_order.cases())
                    .map(|share| share.value),
                any_order: as_condition(&loose).map(|simpler| simpler.named(self.data).to_string()),
            }
        });
        Evidence {
            support: covered.cases(),
            precision: Estimate::share(covered.tp, covered.cases()),
            lift: Estimate::lift(covered, total),
            p_value: corrected(fisher_p_value(
                covered,
                if condition.is_some() { reached } else { total },
            )),
            order,
        }
    }
}

/// What cases must share to differ only in their order, as far as a condition can tell.
///
/// A case with more of `a` and `b` is likelier to have `a > b`, and a longer one to lack `a >> b`.
struct Likeness {
    events: Vec<Event>,
    minds_length: bool,
}

impl Likeness {
    fn new(condition: &Condition) -> Self {
        let events = condition.patterns().flat_map(Pattern::mentioned).copied();
        Self {
            events: events.collect::<BTreeSet<_>>().into_iter().collect(),
            minds_length: !condition.patterns().all(Pattern::is_gapped),
        }
    }

    /// How often each of the events occurs and, if it matters, about how long the case is.
    fn of(&self, sequence: Sequence) -> Vec<u32> {
        let count = |wanted| sequence.events.iter().filter(|&event| event == wanted).count();
        let length = self.minds_length.then_some(sequence.events.len());
        // From 8 on, two sizes to each doubling, or long cases would each stand alone.
        let roughly =
            |size: usize| if size < 8 { size as u32 } else { (size as u128).pow(2).ilog2() + 2 };
        self.events.iter().map(count).chain(length).map(roughly).collect()
    }
}

/// The tests as one condition, unless one of them denies several things at once.
fn as_condition(tests: &[(Vec<Literal>, bool)]) -> Option<Condition> {
    let mut literals = Vec::new();
    for (parts, present) in tests {
        if !present && parts.len() > 1 {
            return None;
        }
        for part in parts {
            let literal =
                Literal { pattern: part.pattern.clone(), present: part.present == *present };
            if !literals.contains(&literal) {
                literals.push(literal);
            }
        }
    }
    Some(Condition { literals })
}
