//! Numbers as people read them, the same in the terminal and in a report.

use thenwhat::stats::Estimate;

/// A count with its thousands set apart: `12,345`.
pub fn count<N: TryInto<u64>>(number: N) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        number @ ..1000 => number.to_string(),
        number => format!("{},{:03}", count::<u64>(number / 1000), number % 1000),
    }
}

/// A count of things: `1 rule`, `2 rules`.
pub fn counted(number: impl TryInto<u64>, thing: &str) -> String {
    let number = count(number);
    format!("{number} {thing}{}", if number == "1" { "" } else { "s" })
}

/// A share as a percentage that never rounds to 0% or 100% unless it is.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        points if points > 0.0 && points < 0.05 => "<0.1%".into(),
        points if (99.95..100.0).contains(&points) => ">99.9%".into(),
        points => format!("{points:.1}%"),
    }
}

/// `part` as a percentage of `whole`, or a dash if there is no whole.
pub fn percent_of(part: u64, whole: u64) -> String {
    if whole == 0 { "-".into() } else { percent(part as f64 / whole as f64) }
}

/// A share with its interval, rounded outwards: `91.2% (86–95)`.
pub fn share(estimate: Option<Estimate>) -> String {
    estimate.map_or("-".into(), |Estimate { value, low, high }| {
        format!("{} ({}–{})", percent(value), (low * 100.0).floor(), (high * 100.0).ceil())
    })
}

/// A ratio with its interval: `2.4 (1.9–3.1)`.
pub fn ratio(estimate: Option<Estimate>) -> String {
    estimate.map_or("-".into(), |Estimate { value, low, high }| {
        let digits = if value < 10.0 { 1 } else { 0 };
        format!("{value:.digits$} ({low:.digits$}–{high:.digits$})")
    })
}

/// A p-value, with no more digits than mean anything.
pub fn p_value(p: f64) -> String {
    match p {
        ..0.001 => "<0.001".into(),
        ..0.1 => format!("{p:.3}"),
        _ => format!("{p:.2}"),
    }
}
