//! SPMF sequence databases: `1 2 -1 3 -1 -2`, where `-1` ends an itemset and `-2` a sequence.
//!
//! The items of an itemset are simultaneous. `<5>` gives an itemset its time, and `@ITEM=1=apple`
//! above the first sequence gives an item its name.

use foldhash::HashMap;
use thenwhat::data::TICKS_PER_UNIT;

use super::LineParser;
use crate::read::error::excerpt;
use crate::read::layout::{Input, Shape};
use crate::read::part::{Part, Writer};
use crate::read::text::Text;
use crate::read::time::TimeRules;
use crate::read::{Fault, Format, ReadError};

struct Spmf {
    names: HashMap<String, String>,
}

pub(super) fn open<'a>(text: &mut Text, input: Input<'a>) -> super::Opened<'a> {
    while !text.head()?.lines().any(is_sequence) && text.extend_head()? {}
    let head = text.head()?;
    let names = head.lines().filter_map(|line| line.trim().strip_prefix("@ITEM=")?.split_once('='));
    let names = names.map(|(item, name)| (item.into(), name.into())).collect();
    let layout = input.without_columns(Shape { times: true, ..Shape::default() })?;
    Ok((layout, Box::new(Spmf { names })))
}

fn is_sequence(line: &str) -> bool {
    line.trim_start().starts_with(|first| !matches!(first, '#' | '%' | '@'))
}

impl LineParser for Spmf {
    fn parse(&self, text: &str, first_line: u64, writer: &mut Writer) -> Result<(), ReadError> {
        for (number, line) in (first_line..).zip(text.lines()).filter(|(_, line)| is_sequence(line))
        {
            let before = writer.part.times.len();
            match self.write(line, &mut writer.part) {
                Ok(()) => writer.end_case(number, "", ""),
                Err(cause) => {
                    writer.part.times.truncate(before);
                    writer.part.events.codes.truncate(before);
                    writer.reject(number, Fault::malformed(Format::Spmf, cause))?;
                }
            }
        }
        Ok(())
    }
}

impl Spmf {
    fn write(&self, line: &str, part: &mut Part) -> Result<(), String> {
        let mut words = line.split_ascii_whitespace();
        if words.next_back() != Some("-2") {
            return Err("the line does not end with -2".into());
        }
        let mut time = 0;
        for word in words {
            if word == "-1" {
                time = TICKS_PER_UNIT.saturating_add(time);
            } else if word.bytes().all(|byte| byte.is_ascii_digit()) {
                part.events.push(self.names.get(word).map_or(word, String::as_str));
                part.times.push(time);
            } else {
                let stamp = word.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
                time = stamp
                    .and_then(|stamp| TimeRules::count(stamp, &mut part.evidence))
                    .ok_or_else(|| format!("{:?} is neither an item nor a time", excerpt(word)))?;
            }
        }
        Ok(())
    }
}
