//! A model as a regular expression over sequence lines: `LABEL<TAB>event event ...`.

use super::ExportError;
use crate::data::Label;
use crate::model::{Form, Model, RuleList};
use crate::pattern::{Condition, Link, Pattern};

/// The characters that may stand between events.
pub const SEPARATORS: [char; 5] = [' ', ',', ';', '|', '>'];
/// The last position that `at` may name. Engines copy a group once for each repeat.
const LAST_POSITION: usize = 255;

/// A regular expression, and the tools that can read it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression {
    /// The expression.
    pub text: String,
    /// Whether it needs Perl's syntax, as in `grep -P`. If not, `grep -E` reads it too.
    pub needs_perl: bool,
}

/// The expression that matches the lines to which `model` gives `label`.
///
/// A line's own label and tab may be left out. `separator` must be one of [`SEPARATORS`].
pub fn expression(model: &Model, label: Label, separator: char) -> Result<Expression, ExportError> {
    let Form::Rules(list) = &model.form else { return Err(ExportError::Scorecard) };
    model.form.patterns().into_iter().try_for_each(|pattern| check(pattern, separator))?;
    let space = escaped(&separator.to_string());
    let syntax = Syntax { space, word: format!("[^{separator}\t]+") };
    Ok(match plain_choices(list, label) {
        Some(patterns) => {
            let choices: Vec<_> = patterns.iter().map(|pattern| syntax.posix(pattern)).collect();
            let text = format!("^([^\t]*\t)?({})({}[^\t]*)?$", choices.join("|"), syntax.space);
            Expression { text, needs_perl: false }
        }
        None => Expression { text: syntax.perl_rules(list, label), needs_perl: true },
    })
}

fn check(pattern: &Pattern<String>, separator: char) -> Result<(), ExportError> {
    let name_with =
        |test: &dyn Fn(char) -> bool| pattern.mentioned().find(|name| name.contains(test)).cloned();
    if pattern.spans().next().is_some() {
        Err(ExportError::Timed(pattern.to_string()))
    } else if pattern.position.is_some_and(|position| position as usize > LAST_POSITION) {
        Err(ExportError::TooLong { pattern: pattern.to_string(), limit: LAST_POSITION })
    } else if let Some(name) = name_with(&char::is_control) {
        Err(ExportError::Unspellable { name, target: "a line of events" })
    } else if let Some(name) = name_with(&|c| c == separator) {
        Err(ExportError::HoldsSeparator(name))
    } else {
        Ok(())
    }
}

/// The patterns of which any one gives `label`, if it is that simple and none has an absence.
fn plain_choices(list: &RuleList<String>, label: Label) -> Option<Vec<&Pattern<String>>> {
    let last = list.rules.iter().rposition(|rule| rule.label == label)?;
    let choices = list.rules[..=last].iter().map(|rule| match &rule.condition.literals[..] {
        [test] if test.present && rule.label == label && list.otherwise != label => {
            let steps = test.pattern.steps.len();
            (steps > 0 && test.pattern.mentioned().count() == steps).then_some(&test.pattern)
        }
        _ => None,
    });
    choices.collect()
}

struct Syntax {
    /// One separator.
    space: String,
    /// Any one event.
    word: String,
}

impl Syntax {
    fn posix(&self, pattern: &Pattern<String>) -> String {
        let Self { space, word } = self;
        let steps = pattern.steps.iter().enumerate().map(|(index, step)| {
            let lead = match (index, pattern.position, &step.link) {
                (0, Some(position), _) => format!("{space}*({word}{space}+){{{}}}", position - 1),
                (0, None, _) => format!("([^\t]*{space})?"),
                (_, _, Link::Next) => format!("{space}+"),
                _ => format!("{space}([^\t]*{space})?"),
            };
            lead + &escaped(&step.event)
        });
        steps.collect()
    }

    /// Each test looks ahead from the first event. The rules are folded in from the last.
    fn perl_rules(&self, list: &RuleList<String>, label: Label) -> String {
        let otherwise = if list.otherwise == label { "" } else { "(?!)" };
        let tests = list.rules.iter().rev().fold(otherwise.to_owned(), |rest, rule| {
            let holds = self.perl_condition(&rule.condition);
            match (rule.label == label, rest.as_str()) {
                (true, "(?!)") => holds,
                (true, _) => format!("(?:{holds}|{rest})"),
                (false, "(?!)") => rest,
                (false, _) => format!("(?!{holds}){rest}"),
            }
        });
        format!("^(?=.)(?:[^\\t]*\\t)?+{}*+{tests}.*", self.space)
    }

    fn perl_condition(&self, condition: &Condition<String>) -> String {
        let tests = condition.literals.iter().map(|test| {
            format!("(?{}{})", if test.present { '=' } else { '!' }, self.perl(&test.pattern))
        });
        tests.collect()
    }

    /// Steps are matched in atomic groups, cut wherever anything may lie between. The earliest
    /// match of a group is the best for those after it, so the engine need never go back.
    fn perl(&self, pattern: &Pattern<String>) -> String {
        let (space, word) = (&self.space, self.word.replace('\t', ""));
        let end = format!("(?:{space}++|$)");
        let other_than = |names: &[String]| {
            let names: Vec<_> = names.iter().map(|name| escaped(name)).collect();
            match names.is_empty() {
                true => format!("(?:{word}+{end})"),
                false => format!("(?:(?!(?:{}){end}){word}+{end})", names.join("|")),
            }
        };
        let mut text = String::from("(?>");
        for (index, step) in pattern.steps.iter().enumerate() {
            text += &match (index, pattern.position, &step.link) {
                (0, Some(at), _) => format!("{}{{{}}}", other_than(&pattern.before.events), at - 1),
                (0, None, _) => format!("{}*?", other_than(&pattern.before.events)),
                (_, _, Link::Later) => format!(")(?>{}*?", other_than(&[])),
                (_, _, Link::Next) => String::new(),
                (_, _, Link::Without(names)) => format!("{}*?", other_than(names)),
            };
            text += &(escaped(&step.event) + &end);
        }
        if !pattern.after.events.is_empty() {
            text += &format!("{}*+$", other_than(&pattern.after.events));
        }
        text + ")"
    }
}

fn escaped(name: &str) -> String {
    let escape = |c| r"\.[{()*+?^$|".contains(c).then_some('\\').into_iter().chain([c]);
    name.chars().flat_map(escape).collect()
}
