//! Settings as the user writes them: flags for a shell, or keywords for Python.

/// How the user writes a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wording {
    /// On a command line: `--time-format ms`.
    Flags,
    /// In Python: `time_format="ms"`.
    Keywords,
}

impl Wording {
    /// A setting, named as its field of [`super::Reading`], with its value if it takes one.
    pub fn setting(self, name: &str, value: Option<&str>) -> String {
        let flag = name.replace('_', "-");
        match (self, value) {
            (Wording::Flags, None) => format!("--{flag}"),
            (Wording::Flags, Some(value)) => {
                format!("--{flag} {}", for_shell(value))
            }
            (Wording::Keywords, None) => format!("{name}=True"),
            (Wording::Keywords, Some(value)) => format!("{name}={value:?}"),
        }
    }

    /// The command with these arguments and more settings, ready to paste into a shell.
    pub fn command(arguments: &[String], settings: &[(&str, String)]) -> String {
        let words: Vec<_> = arguments.iter().map(|word| for_shell(word)).collect();
        format!("thenwhat {} {}", words.join(" "), Wording::Flags.settings(settings))
    }

    /// Several settings with their values, ready to paste.
    pub fn settings(self, settings: &[(&str, String)]) -> String {
        let each = settings.iter().map(|(name, value)| self.setting(name, Some(value)));
        each.collect::<Vec<_>>().join(self.between_settings())
    }

    pub(super) fn between_settings(self) -> &'static str {
        if self == Wording::Flags { " " } else { ", " }
    }
}

/// `word` as a person would quote it: in single quotes, which leave a regular expression alone.
fn for_shell(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-+=:,./@%".contains(c);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
