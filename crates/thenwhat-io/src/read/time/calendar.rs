//! The usual spellings of dates and times of day.

use thenwhat::data::TICKS_PER_UNIT;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Zones by their usual letters, with their hours ahead of UTC. CST is Chicago's, as in RFC 5322.
const ZONES: [(&str, i32); 18] = [
    ("PST", -8),
    ("PDT", -7),
    ("MST", -7),
    ("MDT", -6),
    ("CST", -6),
    ("CDT", -5),
    ("EST", -5),
    ("EDT", -4),
    ("BST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("MSK", 3),
    ("JST", 9),
    ("KST", 9),
    ("AEST", 10),
    ("AEDT", 11),
];
/// The year of dates that have none, as in syslog. It is a leap year, so every day exists.
const SOME_YEAR: u32 = 2000;

/// A date and time as written, not yet checked against the calendar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Written {
    pub date: Date,
    /// Nanoseconds since midnight.
    pub time: i64,
    /// Seconds ahead of UTC.
    pub offset: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Date {
    /// Year, month and day.
    Known([u32; 3]),
    /// Three numbers whose order is open. `year_first` says whether the first may be the year.
    Open { numbers: [u32; 3], year_first: bool, dotted: bool },
    /// There is only a time of day.
    Absent,
}

/// The date and time with which `text` starts, and the bytes that they take.
pub(super) fn scan(text: &str) -> Option<(Written, usize)> {
    let mut scanner = Scanner(text.as_bytes());
    let written = scanner
        .attempt(Scanner::iso)
        .or_else(|| scanner.attempt(Scanner::dated))
        .or_else(|| {
            let time = scanner.time_of_day(b":")?;
            Some(Written { date: Date::Absent, time, offset: None })
        })?;
    Some((written, text.len() - scanner.0.len()))
}

/// What [`scan`] gives if all of `text` is in ISO 8601, but without the cost of the other forms.
#[inline(always)]
pub(super) fn iso(text: &str) -> Option<Written> {
    let mut scanner = Scanner(text.as_bytes());
    scanner.iso().filter(|_| scanner.0.is_empty())
}

/// A year of two digits, as POSIX reads it.
pub(super) fn full_year(year: u32) -> u32 {
    match year {
        0..69 => year + 2000,
        69..100 => year + 1900,
        _ => year,
    }
}

/// Whether `word` is the short name of a month or a weekday, such as `Mar` or `Tue`.
pub(crate) fn is_calendar_word(word: &[u8]) -> bool {
    word.len() == 3
        && word[0].is_ascii_uppercase()
        && MONTHS
            .iter()
            .chain(&WEEKDAYS)
            .any(|name| name.as_bytes()[..3].eq_ignore_ascii_case(word))
}

#[derive(Clone, Copy)]
struct Scanner<'a>(&'a [u8]);

impl Scanner<'_> {
    /// `2025-03-04T09:00:00`, by far the commonest, without a branch for each character.
    #[inline(always)]
    fn iso(&mut self) -> Option<Written> {
        let (text, rest) = self.0.split_first_chunk::<19>()?;
        let digit = |at: usize| u32::from(text[at].wrapping_sub(b'0'));
        let digits = [0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, 17, 18]
            .iter()
            .fold(true, |all, &at| all & (digit(at) < 10));
        let pair = |at| digit(at) * 10 + digit(at + 1);
        let marks =
            [text[4], text[7], text[13], text[16]] == *b"--::" && matches!(text[10], b'T' | b' ');
        if !(digits && marks && matches!(rest, [] | [b'.' | b'Z' | b'+' | b'-', ..])) {
            return None;
        }
        self.0 = rest;
        let time = since_midnight(pair(11), pair(14), pair(17))?
            + self.attempt(Self::fraction).unwrap_or(0);
        let date = Date::Known([pair(0) * 100 + pair(2), pair(5), pair(8)]);
        let offset = if self.0.is_empty() { None } else { self.attempt(Self::offset) };
        // What follows may yet change the meaning, as PM does.
        (self.0.is_empty() || offset.is_some()).then_some(Written { date, time, offset })
    }

    fn dated(&mut self) -> Option<Written> {
        if self.attempt(|scanner| scanner.name(&WEEKDAYS)).is_some() {
            self.skip(b", ");
        }
        if let Some(written) = self.attempt(Self::compact).or_else(|| self.attempt(Self::syslog)) {
            return Some(written);
        }
        let date = self.attempt(Self::numeric_date).or_else(|| self.named_date())?;
        let time = self.attempt(|scanner| {
            scanner.one_of(b"Tt :-_,")?;
            scanner.skip(b" ");
            scanner.time_of_day(b":.-")
        });
        Some(Written {
            date,
            time: time.unwrap_or(0),
            offset: time.and_then(|_| self.attempt(Self::offset)),
        })
    }

    /// `20250304T090000`, `250304 090000` or `20250304-09:00:00`.
    fn compact(&mut self) -> Option<Written> {
        let (date, _) = self.number().filter(|&(_, digits)| digits == 6 || digits == 8)?;
        self.one_of(b"T -_")?;
        let time = self.attempt(|scanner| scanner.time_of_day(b":")).or_else(|| {
            let (time, _) = self.number().filter(|&(_, digits)| digits == 6)?;
            Some(
                since_midnight(time / 10_000, time / 100 % 100, time % 100)?
                    + self.attempt(Self::fraction).unwrap_or(0),
            )
        })?;
        let date = Date::Known([full_year(date / 10_000), date / 100 % 100, date % 100]);
        Some(Written { date, time, offset: self.attempt(Self::offset) })
    }

    /// `Mar  4 09:00:00`, perhaps with a zone and a year after it.
    fn syslog(&mut self) -> Option<Written> {
        let month = self.name(&MONTHS)?;
        self.skip(b" ");
        let day = self.small_number()?;
        self.skip(b" ");
        let time = self.time_of_day(b":")?;
        let offset = self.attempt(Self::offset);
        let year = self.attempt(|scanner| {
            scanner.one_of(b" ")?;
            scanner.number().filter(|(year, _)| (1970..2200).contains(year))
        });
        Some(Written {
            date: Date::Known([year.map_or(SOME_YEAR, |(year, _)| year), month, day]),
            time,
            offset,
        })
    }

    /// `2025/3/4`, `04.03.2025` or `3/4/25`.
    fn numeric_date(&mut self) -> Option<Date> {
        let (first, first_digits) = self.number()?;
        let mark = self.one_of(b"-/.")?;
        let (second, second_digits) = self.number()?;
        self.one_of(&[mark])?;
        let (third, third_digits) = self.number()?;
        let numbers = [first, second, third];
        match [first_digits, second_digits, third_digits] {
            [4, 1..=2, 1..=2] => Some(Date::Known(numbers)),
            digits @ [1..=2, 1..=2, 2 | 4] => {
                Some(Date::Open { numbers, year_first: digits == [2; 3], dotted: mark == b'.' })
            }
            _ => None,
        }
    }

    /// `4 March 2025`, `04/Mar/25`, `2025-Mar-04` or `March 4th, 2025`.
    fn named_date(&mut self) -> Option<Date> {
        const MARKS: &[u8] = b" -/.,";
        let leading_month = self.attempt(|scanner| scanner.name(&MONTHS));
        self.skip(MARKS);
        let (first, digits) = self.number()?;
        for ending in ["st", "nd", "rd", "th"] {
            self.word(ending);
        }
        self.skip(MARKS);
        let month = leading_month.or_else(|| self.name(&MONTHS))?;
        self.skip(MARKS);
        let (last, _) = self.number()?;
        Some(Date::Known(if digits == 4 {
            [first, month, last]
        } else {
            [full_year(last), month, first]
        }))
    }

    /// `9:05`, `09:05:00.25` or `9:05 PM`, with one of `marks` between the numbers.
    fn time_of_day(&mut self, marks: &[u8]) -> Option<i64> {
        let hour = self.small_number()?;
        let mark = self.one_of(marks)?;
        let minute = self.small_number()?;
        let second =
            self.attempt(|scanner| scanner.one_of(&[mark]).and_then(|_| scanner.small_number()));
        let fraction = second.and_then(|_| self.attempt(Self::fraction));
        let afternoon = self.attempt(|scanner| {
            // Recent locale data puts a narrow no-break space here.
            _ = scanner.word(" ") || scanner.word("\u{202f}");
            let half = ["am", "pm", "a.m.", "p.m."].iter().position(|half| scanner.word(half))?;
            (hour <= 12 && scanner.at_word_end()).then_some(half as u32 % 2)
        });
        let hour = afternoon.map_or(hour, |afternoon| hour % 12 + 12 * afternoon);
        Some(since_midnight(hour, minute, second.unwrap_or(0))? + fraction.unwrap_or(0))
    }

    #[inline]
    fn fraction(&mut self) -> Option<i64> {
        self.one_of(b".,:")?;
        let digits = self.take_while(u8::is_ascii_digit);
        let nanoseconds = (0..9).fold(0, |sum, at| {
            sum * 10 + digits.get(at).map_or(0, |digit| i64::from(digit - b'0'))
        });
        (!digits.is_empty()).then_some(nanoseconds)
    }

    /// `Z`, `UTC`, `+01`, `-0500`, `GMT+05:30` or `CET`.
    fn offset(&mut self) -> Option<i32> {
        self.skip(b" ");
        let is_named = self.word("z") || self.word("utc") || self.word("gmt");
        let shift = self.attempt(|scanner| {
            let sign = if scanner.one_of(b"+-")? == b'+' { 1 } else { -1 };
            let (hours, minutes) = match scanner.number()? {
                (both, 4) => (both / 100, both % 100),
                (hours, 1..=2) if scanner.word(":") => (hours, scanner.small_number()?),
                (hours, 1..=2) => (hours, 0),
                _ => return None,
            };
            scanner.attempt(Self::repeated_zone);
            (hours < 24 && minutes < 60).then_some(sign * (hours * 3600 + minutes * 60) as i32)
        });
        match is_named {
            true => shift.or(self.at_word_end().then_some(0)),
            false => shift.or_else(|| self.zone_letters()),
        }
    }

    fn zone_letters(&mut self) -> Option<i32> {
        let letters = self.take_while(u8::is_ascii_alphanumeric);
        ZONES.iter().find(|(name, _)| name.as_bytes() == letters).map(|(_, hours)| hours * 3600)
    }

    /// The name of the zone after its offset, as Go, Java and JavaScript write it.
    fn repeated_zone(&mut self) -> Option<()> {
        if self.word("[") {
            let name = self.take_while(|&byte| byte != b']');
            (name.contains(&b'/') && self.word("]")).then_some(())
        } else if self.word(" (") {
            (self.take_while(|&byte| byte != b')').ends_with(b" Time") && self.word(")"))
                .then_some(())
        } else {
            self.one_of(b" ")?;
            self.word("utc").then_some(0).or_else(|| self.zone_letters()).map(drop)
        }
    }

    /// Which of `names`, counted from 1, comes next, in full or cut to three letters or more.
    fn name(&mut self, names: &[&str]) -> Option<u32> {
        let word = self.take_while(u8::is_ascii_alphabetic);
        let is_it = |name: &&str| {
            name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        Some(names.iter().position(is_it).filter(|_| word.len() >= 3)? as u32 + 1)
    }

    /// A number, and how many digits it has.
    fn number(&mut self) -> Option<(u32, usize)> {
        let digits = self.take_while(u8::is_ascii_digit);
        let value = || digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
        (1..=8).contains(&digits.len()).then(|| (value(), digits.len()))
    }

    fn small_number(&mut self) -> Option<u32> {
        self.number().and_then(|(value, digits)| (digits <= 2).then_some(value))
    }

    #[inline]
    fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let (&next, rest) =
            self.0.split_first().filter(|(next, _)| bytes.iter().any(|byte| byte == *next))?;
        self.0 = rest;
        Some(next)
    }

    fn word(&mut self, word: &str) -> bool {
        let found = self
            .0
            .split_at_checked(word.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(word.as_bytes()));
        found.map(|(_, rest)| self.0 = rest).is_some()
    }

    fn at_word_end(&self) -> bool {
        !self.0.first().is_some_and(u8::is_ascii_alphanumeric)
    }

    fn skip(&mut self, bytes: &[u8]) {
        while self.one_of(bytes).is_some() {}
    }

    /// Runs `step`, and goes back to where it started if that fails.
    #[inline]
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        step(&mut ahead).inspect(|_| *self = ahead)
    }
}

impl<'a> Scanner<'a> {
    #[inline]
    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| test(byte)).count());
        self.0 = rest;
        taken
    }
}

/// Allows `24:00:00` and leap seconds, as ISO 8601 does.
#[inline]
pub(super) fn since_midnight(hour: u32, minute: u32, second: u32) -> Option<i64> {
    let seconds = (hour * 60 + minute) * 60 + second;
    (minute < 60 && second <= 60 && seconds <= 86_400)
        .then_some(i64::from(seconds) * TICKS_PER_UNIT)
}
