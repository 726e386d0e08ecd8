//! SPMF sequence databases: `1 2 -1 3 -1 -2`, where `-1` ends an itemset and `-2` a sequence.
//!
//! The items of an itemset are simultaneous. `<5>` gives an itemset its time, and `@ITEM=1=apple`
//! gives an item its name.

use foldhash::HashMap;
use thenwhat::data::TICKS_PER_UNIT;

use crate::read::error::excerpt;
use crate::read::layout::{Input, Shape};
use crate::read::part::Writer;
use crate::read::table::Table;
use crate::read::text::Text;
use crate::read::{Fault, Format, ReadError};

pub(super) fn read<'a>(
    text: Text,
    input: Input<'a>,
    table: &mut Table<'a>,
) -> Result<(), ReadError> {
    let layout = input.without_columns(Shape { times: true, ..Shape::default() })?;
    table.begin(&layout)?;
    let mut writer = Writer::new(&layout);
    let mut names = HashMap::default();
    text.for_each_line(|number, line| {
        let line = line.trim();
        if let Some((item, name)) =
            line.strip_prefix("@ITEM=").and_then(|rest| rest.split_once('='))
        {
            names.insert(item.to_owned(), name.to_owned());
        }
        if line.is_empty() || line.starts_with(['#', '%', '@']) {
            return Ok(());
        }
        let (mut time, mut is_open) = (0, false);
        for word in line.split_ascii_whitespace() {
            let part = &mut writer.part;
            is_open = word != "-2";
            let stamp = word.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
            let bad_word = || {
                Fault::malformed(
                    Format::Spmf,
                    format!("{:?} is neither an item nor a time", excerpt(word)),
                )
            };
            match (word, stamp) {
                ("-1", _) => time = TICKS_PER_UNIT.saturating_add(time),
                ("-2", _) => {
                    writer.end_case(number, "", "");
                    time = 0;
                }
                (_, Some(stamp)) => {
                    time = layout
                        .input
                        .plan
                        .times
                        .count(stamp, &mut part.evidence)
                        .ok_or_else(bad_word)?
                }
                _ if !word.bytes().all(|byte| byte.is_ascii_digit()) => return Err(bad_word()),
                _ => {
                    part.events.push(names.get(word).map_or(word, String::as_str));
                    part.times.push(time);
                }
            }
        }
        if is_open {
            Err(Fault::malformed(Format::Spmf, "the line does not end with -2"))
        } else {
            Ok(())
        }
    })?;
    table.append(writer.part)
}
