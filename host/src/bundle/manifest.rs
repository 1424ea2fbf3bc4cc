//! The signed text of a bundle: a header, then config entries, in one TOML document.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::signers::{Fingerprint, Pin, Signer};
use super::{BundleError, Reason};

/// The version of the bundle file. A release reads every format up to its own.
pub const FORMAT: u32 = 1;
pub const MAX_MANIFEST_BYTES: usize = 1 << 20;
pub const MAX_NAME_BYTES: usize = 64;

/// The header's keys that an author writes in `bundle.toml`. Packing adds the others.
pub const AUTHORED_KEYS: &[&str] = &["name", "serial", "expires", "signers", "threshold", "revoked"];
const PACKED_KEYS: &[&str] = &["format", "components"];

/// Opens a bundle's test cases, which end the manifest as comments. They are signed with it, and a release that knows
/// nothing of cases reads past them.
const CASES_HEADING: &str = "\n# cases.toml, format 1\n";
const CASES_PREFIX: &str = "#|";

/// A bundle's name. It is also a file name, on file systems that ignore case too.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        if name.len() <= MAX_NAME_BYTES
            && name.starts_with(plain)
            && name.chars().all(|c| plain(c) || "-_.".contains(c))
        {
            return Ok(Self(name));
        }
        Err(format!(
            "a bundle's name is up to {MAX_NAME_BYTES} of a-z, 0-9, `-`, `_` and `.`, and starts with a letter or digit"
        ))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.0)
    }
}

/// The moment from which a bundle can no longer be added. A date or a time with no offset is in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Expiry(jiff::Timestamp);

impl Expiry {
    /// In milliseconds since 1970.
    pub fn time(self) -> u64 {
        u64::try_from(self.0.as_millisecond()).unwrap_or_default()
    }

    pub fn has_passed(self) -> bool {
        self.time() <= crate::base::clock::now()
    }
}

impl std::str::FromStr for Expiry {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time = [text, &format!("{text}Z"), &format!("{text}T00:00Z")].iter().find_map(|text| text.parse().ok());
        time.map(Self).ok_or_else(|| "expected a date or a time, such as 2030-01-31 or 2030-01-31T12:00:00Z".into())
    }
}

impl TryFrom<toml::Value> for Expiry {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value {
            toml::Value::String(text) => text.parse(),
            toml::Value::Datetime(time) => time.to_string().parse(),
            other => Err(format!("expected a date or a time, not {}", other.type_str())),
        }
    }
}

impl fmt::Display for Expiry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// The SHA-256 of a component, in lower-case hex.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    pub fn of(component: &[u8]) -> Self {
        Self(crate::base::disk::sha256(component))
    }

    /// The component's path in the archive and in a store, and its entry's `source`.
    pub fn member(&self) -> String {
        format!("components/{}.wasm", self.0)
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        let valid = hex.len() == 64 && hex.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
        valid.then_some(Self(hex)).ok_or("expected a SHA-256 in lower-case hex")
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub name: Name,
    pub serial: u64,
    pub expires: Option<Expiry>,
    /// Who signs from this version on. Empty leaves the pinned signers as they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signers: Vec<Signer>,
    pub threshold: Option<usize>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub revoked: BTreeSet<Fingerprint>,
    #[serde(default)]
    pub components: BTreeSet<Digest>,
}

impl Header {
    /// The signers that this version hands over to, if it names any.
    pub fn successors(&self) -> Result<Option<Pin>, String> {
        if self.signers.is_empty() {
            return self.threshold.map_or(Ok(None), |_| Err("`threshold` needs `signers` beside it".into()));
        }
        let pin = Pin::new(self.signers.clone(), self.threshold)?.revoking(&self.revoked);
        pin.check_reachable().map(|()| Some(pin))
    }
}

#[derive(Clone, Debug)]
pub struct Manifest {
    pub header: Header,
    /// Exactly what is signed.
    pub text: String,
    /// The text without its header: a config file.
    pub entries: String,
}

impl Manifest {
    pub fn compose(header: &Header, entries: &toml::Table) -> anyhow::Result<Self> {
        let text = format!("format = {FORMAT}\n{}\n{}", toml::to_string(header)?, toml::to_string(entries)?);
        Ok(Self::parse(text.as_bytes())?)
    }

    /// The same manifest, carrying the text of a cases file.
    pub(crate) fn with_cases(&self, cases: &str) -> Result<Self, BundleError> {
        let lines: String = cases.lines().map(|line| format!("{CASES_PREFIX}{line}\n")).collect();
        Self::parse(format!("{}{CASES_HEADING}{lines}", split_cases(&self.text).0).as_bytes())
    }

    /// The text of the cases file that it carries.
    pub(crate) fn cases(&self) -> Option<String> {
        let lines = split_cases(&self.text).1?.split_inclusive('\n');
        Some(lines.filter_map(|line| line.strip_prefix(CASES_PREFIX)).collect())
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, BundleError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: std::num::NonZeroU32,
        }

        if bytes.len() > MAX_MANIFEST_BYTES {
            return Err(Reason::TooLarge.because(format!("a manifest holds at most {MAX_MANIFEST_BYTES} bytes")));
        }
        let malformed = |why: &str| Reason::Malformed.because(format!("the manifest cannot be read: {why}"));
        let invalid = |error: toml::de::Error| malformed(error.message());
        let text = str::from_utf8(bytes).map_err(|_| malformed("it is not UTF-8"))?;
        let Versioned { format } = toml::from_str(text).map_err(invalid)?;
        if format.get() > FORMAT {
            let detail = format!("the bundle has format {format}, and this hookrein reads up to {FORMAT}; upgrade it");
            return Err(Reason::NewerFormat.because(detail));
        }
        let header: Header = toml::from_str(text).map_err(invalid)?;
        header.successors().map_err(|why| malformed(&why))?;
        let entries = without_keys(text, &[AUTHORED_KEYS, PACKED_KEYS].concat()).map_err(invalid)?;
        Ok(Self { header, text: text.to_owned(), entries: split_cases(&entries).0.into() })
    }
}

fn split_cases(text: &str) -> (&str, Option<&str>) {
    // The heading could also stand in a string of several lines, whose last line has the closing quotes.
    let holds_cases = |(before, cases): &(&str, &str)| {
        cases.lines().all(|line| line.starts_with(CASES_PREFIX)) && toml::de::DeTable::parse(before).is_ok()
    };
    text.rsplit_once(CASES_HEADING).filter(holds_cases).map_or((text, None), |(before, cases)| (before, Some(cases)))
}

/// Blanks top-level keys and their values. All else keeps its line, for errors to point at.
pub fn without_keys(text: &str, keys: &[&str]) -> Result<String, toml::de::Error> {
    let document = toml::de::DeTable::parse(text)?;
    let dropped = document.get_ref().iter().filter(|(key, _)| keys.contains(&key.get_ref().as_ref()));
    let spans: Vec<_> = dropped.map(|(key, value)| key.span().start..value.span().end).collect();
    let blank = |at: usize, c: char| !matches!(c, '\r' | '\n') && spans.iter().any(|span| span.contains(&at));
    Ok(text.char_indices().map(|(at, c)| if blank(at, c) { ' ' } else { c }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expiry_is_read_as_a_date_a_time_or_a_string() {
        let spellings = [
            "2030-01-31",
            "'2030-01-31'",
            "2030-01-31T00:00:00",
            "2030-01-31T02:00:00+02:00",
            "'2030-01-31 00:00:00Z'",
        ];
        for written in spellings {
            let header: Header = toml::from_str(&format!("name = 'a'\nserial = 1\nexpires = {written}")).unwrap();
            assert_eq!(header.expires.unwrap().to_string(), "2030-01-31T00:00:00Z", "{written}");
        }
        for written in ["'soon'", "12:00:00", "20300131", "'2030-02-30'"] {
            assert!(toml::from_str::<Header>(&format!("name = 'a'\nserial = 1\nexpires = {written}")).is_err());
        }
    }

    #[test]
    fn cases_come_back_as_written_and_are_no_part_of_the_entries() {
        let message = format!("wrappers = ['''{CASES_HEADING}#|''']\n");
        let plain = Manifest::parse(format!("format = 1\nname = 'a'\nserial = 1\n{message}").as_bytes()).unwrap();
        assert!(plain.cases().is_none() && plain.entries.ends_with(&message));
        let cases = format!("[[case]]\n\n\tname = 'é'{CASES_HEADING}#| a comment\n");
        let carrying = plain.with_cases(&cases).unwrap();
        assert_eq!((carrying.cases(), carrying.entries), (Some(cases), plain.entries));
    }

    #[test]
    fn a_name_is_never_a_path() {
        for name in ["", ".", "..", "a/b", "-a", "A", "é", "a\n", &"a".repeat(MAX_NAME_BYTES + 1)] {
            assert!(Name::try_from(name.to_owned()).is_err(), "{name:?}");
        }
        for name in ["a", "corp.example-2_b", &"a".repeat(MAX_NAME_BYTES)] {
            assert!(Name::try_from(name.to_owned()).is_ok(), "{name:?}");
        }
    }

    #[test]
    fn entries_keep_their_lines_and_keys_of_the_same_name() {
        let text = "'name' = 'é' # kept\r\nrevoked = [\n 'a',\n]\n[[rule]]\nname = 'b'\n";
        let entries = without_keys(text, AUTHORED_KEYS).unwrap();
        let lines: Vec<_> = entries.lines().map(str::trim).collect();
        assert_eq!(lines, ["# kept", "", "", "", "[[rule]]", "name = 'b'"]);
    }
}
