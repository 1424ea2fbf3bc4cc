//! Files of public keys: `.pub` lines, and the lines of OpenSSH's `allowed_signers`.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use ssh_key::PublicKey;

use super::signature::read_key_file;
use super::{NAMESPACE, Signer};

#[derive(Debug, Default)]
pub(crate) struct KeyFile {
    /// The keys that may sign a bundle now.
    pub signers: Vec<Signer>,
    /// Those that their line does not allow to.
    pub excluded: Vec<Signer>,
    /// What the person should know of a line, each with its place.
    pub notes: Vec<String>,
}

impl KeyFile {
    pub fn read(path: &Path) -> Result<Self> {
        let (content, file) = (read_key_file(path)?, path.display());
        ensure!(!content.contains("PRIVATE KEY-----"), "{file} is a private key; name its .pub file");
        let mut keys = Self::default();
        for (line, number) in content.lines().map(str::trim).zip(1..) {
            if !line.is_empty() && !line.starts_with('#') {
                let note = keys.add(line, Timestamp::now()).map_err(|why| anyhow!("{file}:{number}: {why}"))?;
                keys.notes.extend(note.map(|note| format!("{file}:{number}: {note}")));
            }
        }
        ensure!(!(keys.signers.is_empty() && keys.notes.is_empty()), "{file} holds no public key");
        Ok(keys)
    }

    /// An error unless some key of the file may sign.
    pub fn usable(self) -> Result<Self> {
        ensure!(!self.signers.is_empty(), "no key may sign a bundle: {}", self.notes.join("; "));
        Ok(self)
    }

    /// Returns what there is to say about the line.
    fn add(&mut self, line: &str, now: Timestamp) -> Result<Option<String>, String> {
        let fields = split_unquoted(line, char::is_whitespace);
        let key_at = |index: usize| PublicKey::from_openssh(&fields.get(index..index + 2)?.join(" ")).ok();
        if key_at(0).is_some() {
            self.signers.push(line.to_owned().try_into()?);
            return Ok(None);
        }
        let (mut key, options) = match (key_at(1), key_at(2), fields.as_slice()) {
            (Some(key), ..) => (key, ""),
            (None, Some(key), [_, options, ..]) => (key, *options),
            _ => return Err("expected an OpenSSH public key, such as `ssh-ed25519 AAAA…`, or an allowed signer".into()),
        };
        key.set_comment(fields.first().map_or("", |principals| principals.trim_matches('"')));
        let limits = Limits::parse(options)?;
        let signer = match Signer::try_from(key) {
            Ok(signer) => signer,
            Err(why) => return Ok(Some(format!("left out, since {why}"))),
        };
        if let Some(why) = limits.exclusion(now) {
            self.excluded.push(signer);
            return Ok(Some(format!("left out, since {why}")));
        }
        self.signers.push(signer);
        Ok(limits
            .valid_before
            .map(|end| format!("a pin keeps no `valid-before`, so remove this key yourself at {end}")))
    }
}

/// The options of an allowed signer.
#[derive(Default)]
struct Limits<'a> {
    is_authority: bool,
    namespaces: Option<&'a str>,
    valid_after: Option<Timestamp>,
    valid_before: Option<Timestamp>,
}

impl<'a> Limits<'a> {
    fn parse(options: &'a str) -> Result<Self, String> {
        let mut limits = Self::default();
        for option in split_unquoted(options, |c| c == ',') {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let value = value.trim_matches('"');
            let time = || timestamp(value).ok_or_else(|| format!("`{name}` takes YYYYMMDD[Z] or YYYYMMDDHHMM[SS][Z]"));
            match name.to_ascii_lowercase().as_str() {
                "cert-authority" => limits.is_authority = true,
                "namespaces" => limits.namespaces = Some(value),
                "valid-after" => limits.valid_after = Some(time()?),
                "valid-before" => limits.valid_before = Some(time()?),
                _ => return Err(format!("`{name}` is no option of an allowed signer")),
            }
        }
        Ok(limits)
    }

    fn exclusion(&self, now: Timestamp) -> Option<String> {
        match *self {
            Self { is_authority: true, .. } => Some("a certificate authority cannot be pinned".into()),
            Self { namespaces: Some(list), .. } if !lists_namespace(list) => {
                Some(format!("its `namespaces` do not include {NAMESPACE}"))
            }
            Self { valid_after: Some(start), .. } if now < start => Some(format!("it is not valid until {start}")),
            Self { valid_before: Some(end), .. } if now > end => Some(format!("it expired at {end}")),
            _ => None,
        }
    }
}

/// OpenSSH's pattern list: `*` and `?` are the only wildcards, and a match of a `!` pattern overrules all others.
fn lists_namespace(list: &str) -> bool {
    let fits = |pattern: &str| !pattern.contains(['[', '{', '\\', '!']) && fast_glob::glob_match(pattern, NAMESPACE);
    list.split(',').any(fits) && !list.split(',').filter_map(|pattern| pattern.strip_prefix('!')).any(fits)
}

/// In the system's zone, unless it ends in `Z`.
fn timestamp(text: &str) -> Option<Timestamp> {
    let (digits, zone) = text.strip_suffix(['Z', 'z']).map_or((text, TimeZone::system()), |rest| (rest, TimeZone::UTC));
    let padded = matches!(digits.len(), 8 | 12 | 14).then(|| format!("{digits:0<14}"))?;
    let (date, time) = padded.split_at_checked(8)?;
    zone.to_timestamp(format!("{date}T{time}").parse().ok()?).ok()
}

fn split_unquoted(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = text.split(|c| {
        is_quoted ^= c == '"';
        !is_quoted && is_separator(c)
    });
    parts.filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use ssh_key::private::Ed25519Keypair;

    use super::*;

    /// Whether the key may sign on 15 June 2030.
    fn may_sign(before_key: &str) -> Result<bool, String> {
        let key = PublicKey::new(Ed25519Keypair::from_seed(&[1; 32]).public.into(), "a comment");
        let mut keys = KeyFile::default();
        keys.add(format!("{before_key} {}", key.to_openssh().unwrap()).trim(), "2030-06-15T12:00Z".parse().unwrap())?;
        assert_eq!(keys.signers.len() + keys.excluded.len(), 1);
        Ok(keys.excluded.is_empty())
    }

    #[test]
    fn a_key_counts_only_where_its_options_allow_it() {
        for (line, expected) in [
            ("", true),
            ("a@example.com,b@example.com", true),
            ("\"release key\"\t", true),
            (r#"a NAMESPACES="git,hookrein-*""#, true),
            (r#"a namespaces="git, file",valid-after="20300101""#, false),
            (r#"a namespaces="*,!hookrein-bundl?""#, false),
            ("*@example.com cert-authority", false),
            (r#"a valid-after="203006151200Z",valid-before="20300615120000Z""#, true),
            (r#"a valid-after="20300615120001Z""#, false),
            (r#"a valid-before="20300615Z""#, false),
        ] {
            assert_eq!(may_sign(line), Ok(expected), "{line}");
        }
        for line in ["a no-touch-required", r#"a valid-before="2030""#, r#"a valid-after="20301301""#, "a b c"] {
            assert!(may_sign(line).is_err(), "{line}");
        }
    }
}
