//! One self-contained HTML page about a model or a search.
//!
//! The page has no scripts and loads nothing. It is made to be passed on, so unless
//! [`Options::details`] is set it holds no case ids, and names no event that only a few cases have.

mod card;
mod chain;
mod matrix;
mod timeline;

use askama::Template;
use thenwhat::learn::{Learnt, Verdict};
use thenwhat::model::Form;
use thenwhat::pattern::Condition;
use thenwhat::top::Listing;
use thenwhat::{Dataset, Model};

use crate::study::{ASSOCIATION, Study, StudyError, observed, top_headline, top_remarks};
use crate::words::{count, counted, p_value, percent, percent_of};
use crate::{Loaded, Wording};
use card::{Card, Cases};
use chain::Chain;
use matrix::Matrix;

/// Rules and patterns past this many get no funnel or examples, and patterns past
/// `MOST_CARDS` are left out, so that the page stays small.
const ILLUSTRATED: usize = 30;
const MOST_CARDS: usize = 300;

/// What a page may hold.
#[derive(Clone, Debug)]
pub struct Options {
    /// The command or call that made it.
    pub command: Option<String>,
    /// How its reader writes settings.
    pub wording: Wording,
    /// Whether examples show their ids and their rare events.
    pub details: bool,
    /// Whether the result was made with the guards against leaks off.
    pub keep_leaks: bool,
}

#[derive(Default, Template)]
#[template(path = "page.html")]
struct Page {
    headline: String,
    warnings: Vec<String>,
    sections: Vec<Section>,
    matrix: Option<Matrix>,
    scores: Vec<Score>,
    remarks: Vec<String>,
    facts: Vec<(&'static str, String)>,
    command: Option<String>,
}

#[derive(Default, Template)]
#[template(path = "fragment.html")]
struct Fragment {
    headline: String,
    warnings: Vec<String>,
    sections: Vec<Section>,
}

#[derive(Default)]
struct Section {
    title: &'static str,
    lead: String,
    cards: Vec<Card>,
    terms: Vec<TermRow>,
}

struct TermRow {
    chain: Chain,
    points: i64,
    label: String,
}

struct Score {
    name: String,
    accuracy: f64,
    macro_f1: f64,
    is_model: bool,
}

/// The page about a model that was learnt from, or measured on, `loaded`.
pub fn of_study(study: &Study, loaded: &Loaded, options: &Options) -> Result<String, StudyError> {
    let data = observed(loaded, options.keep_leaks);
    let cases = Cases::new(&data, options.details);
    let learnt = &study.learnt;
    let mut sections = vec![section(study, learnt, Some(&cases))?];
    if let Some(clean) = &learnt.without_suspects {
        let title = "Without the suspect events";
        sections.push(Section { title, ..section(study, clean, None)? });
    }
    let scores = study.comparison().into_iter().enumerate();
    let scores = scores.map(|(place, (name, accuracy, macro_f1))| Score {
        name,
        accuracy,
        macro_f1,
        is_model: place == 0,
    });
    let page = Page {
        headline: study.headline(),
        warnings: study.warnings(),
        sections,
        matrix: Some(Matrix::new(&learnt.model.labels, &learnt.held_out.confusion)),
        scores: scores.collect(),
        remarks: [study.remarks(), vec![ASSOCIATION.into()]].concat(),
        facts: facts(loaded, &data, options.wording),
        command: options.command.clone(),
    };
    Ok(page.to_string())
}

/// The page about the best patterns of `loaded`.
pub fn of_listing(
    listing: &Listing,
    loaded: &Loaded,
    options: &Options,
) -> Result<String, StudyError> {
    let data = observed(loaded, options.keep_leaks);
    let (cases, target) = (Cases::new(&data, options.details), &listing.target);
    let mut cards = Vec::new();
    for (number, listed) in (1..).zip(&listing.patterns).take(MOST_CARDS) {
        let mut card =
            Card::new(Some(number), target, Some(&Condition::from(listed.pattern.clone())));
        card.figures = vec![
            ("score".into(), format!("{:.4}", listed.score)),
            (format!("of {target} cases"), percent_of(listed.tp, listing.positives)),
            ("of the rest".into(), percent_of(listed.fp, listing.negatives)),
            ("p".into(), p_value(listed.p_value)),
        ];
        if number <= ILLUSTRATED {
            card.illustrate(&cases, &cases.of_pattern(&listed.pattern, target)?)?;
        }
        cards.push(card);
    }
    let lead = format!("Figures are for all the cases. {} shown.", counted(cards.len(), "pattern"));
    let mut sections = vec![Section { title: "Best patterns", lead, cards, ..Section::default() }];
    if let Some(check) = &listing.held_out {
        let cards = (1..).zip(&check.patterns).take(MOST_CARDS).map(|(number, checked)| {
            let card = Card::new(Some(number), target, Some(&checked.pattern.clone().into()));
            card.with_evidence(&checked.evidence, "held-out case")
        });
        let lead =
            format!("The same search without {}, measured on those.", counted(check.cases, "case"));
        sections.push(Section {
            title: "On held-out cases",
            lead,
            cards: cards.collect(),
            ..Section::default()
        });
    }
    let page = Page {
        headline: top_headline(listing),
        warnings: top_remarks(listing),
        sections,
        remarks: vec![ASSOCIATION.into()],
        facts: facts(loaded, &data, options.wording),
        command: options.command.clone(),
        ..Page::default()
    };
    Ok(page.to_string())
}

/// A model drawn as a part of some other page, such as a notebook, with its figures if it has any.
pub fn fragment(model: &Model, study: Option<&Study>) -> Result<String, StudyError> {
    let fragment = match study {
        Some(study) => Fragment {
            headline: study.headline(),
            warnings: study.warnings(),
            sections: vec![section(study, &study.learnt, None)?],
        },
        None => Fragment { sections: vec![bare_section(model)], ..Fragment::default() },
    };
    Ok(fragment.to_string())
}

fn bare_section(model: &Model) -> Section {
    match &model.form {
        Form::Rules(list) => {
            let rules = (1..).zip(&list.rules).map(|(number, rule)| {
                Card::new(Some(number), model.label_name(rule.label), Some(&rule.condition))
            });
            Section {
                title: "Rules",
                lead: "The first rule that holds gives the label.".into(),
                cards: rules
                    .chain([Card::new(None, model.label_name(list.otherwise), None)])
                    .collect(),
                terms: Vec::new(),
            }
        }
        Form::Scorecard(card) => {
            let terms = card.terms.iter().map(|term| {
                let (label, points) = term.favours();
                TermRow {
                    chain: Chain::new(&term.pattern, true),
                    points,
                    label: model.label_name(label).to_owned(),
                }
            });
            Section {
                title: "Scorecard",
                lead: "Each pattern that occurs adds its points, and the label with the most wins. 70 points double the odds.".into(),
                cards: Vec::new(),
                terms: terms.collect(),
            }
        }
    }
}

fn section(study: &Study, learnt: &Learnt, cases: Option<&Cases>) -> Result<Section, StudyError> {
    let mut section = bare_section(&learnt.model);
    if learnt.verdict == Verdict::Nothing && learnt.size == 0 {
        section.lead = "No rule holds up on cases that it was not fitted to, so the model always gives the commonest label.".into();
        return Ok(section);
    }
    let cards = section
        .cards
        .into_iter()
        .zip(&learnt.rules)
        .map(|(card, rule)| card.with_report(rule, study.measured_on()));
    section.cards = cards.collect();
    if let Some(cases) = cases {
        for (card, examples) in
            section.cards.iter_mut().zip(cases.of_rules(&learnt.model)?).take(ILLUSTRATED)
        {
            card.illustrate(cases, &examples)?;
        }
    }
    Ok(section)
}

/// How the data was read.
fn facts(loaded: &Loaded, data: &Dataset, wording: Wording) -> Vec<(&'static str, String)> {
    let first_of = |items: Vec<String>| match items.len() {
        ..=40 => items.join(", "),
        all => format!("{}, and {} more", items[..40].join(", "), count(all - 40)),
    };
    let labels = data.labels.iter().flat_map(|labels| labels.names.iter().zip(labels.counts()));
    let labels = labels.map(|(name, cases)| {
        format!("{name}: {} ({})", count(cases), percent_of(cases, data.len() as u64))
    });
    let mut facts = vec![
        ("Files", first_of(loaded.files().map(str::to_owned).collect())),
        ("Cases", count(data.len())),
        (
            "Events",
            format!("{} of {}", count(data.events.len()), counted(data.alphabet.len(), "kind")),
        ),
        ("Labels", first_of(labels.collect())),
        ("Settings", loaded.reading.explain(wording)),
    ];
    facts.retain(|(_, value)| !value.is_empty());
    facts
}
