//! Learning a union from membership queries alone, given a bound on the length of its bases.
//!
//! The words that contain no known base are a finite union of products. A further base lies in
//! one of them, and then in its probe, so one no for each product rules out any more.

use std::collections::VecDeque;

use super::product::Product;
use super::{Hypothesis, Learnt, MAX_QUESTION, Shrinker, Unfinished};
use crate::budget::Budget;
use crate::oracle::{Oracle, Stop};

/// The most products that one new base may give rise to.
const MAX_PRODUCTS: usize = 50_000;

/// Adds to the empty union `found` every base of at most `max_length` events, and perhaps
/// longer ones. The queries can grow exponentially with the number of bases.
pub fn learn_union<O: Oracle>(
    events: usize,
    max_length: usize,
    oracle: &mut O,
    shrink: Shrinker<O>,
    budget: &Budget,
    found: &mut Hypothesis,
) -> Learnt<(), O> {
    let (mut queue, mut retired) = (VecDeque::from([Product::everything()]), Vec::new());
    while let Some(head) = queue.front() {
        let progress = retired.len() as f64 / (retired.len() + queue.len()) as f64;
        budget.report("probing", progress);
        if head.probe_len(events, max_length) > MAX_QUESTION {
            return Err(Unfinished::TooLarge);
        }
        let probe = head.probe(events, max_length);
        if !oracle.ask(&probe)? {
            retired.extend(queue.pop_front());
            continue;
        }
        let base = shrink(&probe, oracle)?;
        found.bases.push(base.clone());
        let parts = queue.iter().flat_map(|product| product.avoiding(&base, events));
        let parts: Vec<Product> = parts.take(MAX_PRODUCTS + 1).collect();
        if parts.len() > MAX_PRODUCTS {
            return Err(Unfinished::TooLarge);
        }
        queue.clear();
        for part in parts {
            budget.report("probing", progress);
            if budget.is_spent() {
                return Err(Stop::Spent.into());
            }
            if !retired.iter().chain(&queue).any(|other| other.includes(&part)) {
                queue.retain(|other| !part.includes(other));
                queue.push_back(part);
            }
        }
    }
    Ok(())
}
