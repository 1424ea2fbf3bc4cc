//! The keys that only the managed config has.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::bundle::manifest::Header;
use crate::bundle::{Active, Fingerprint, Name, Pin, Reason, Refusal, Signer, Source};
use crate::config::{ConfigFile, Document, LayerKind, Mistake, Reading};

/// [`ConfigFile`] documents each field.
#[derive(Clone, Debug, Default)]
pub struct Controls {
    pub forbid_unsigned_components: bool,
    pub revoked_signers: BTreeSet<Fingerprint>,
    pub bundles: BTreeMap<Name, Pinned>,
}

/// A `[bundle.NAME]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "WrittenPinned")]
pub struct Pinned {
    pub pin: Pin,
    pub required: bool,
    pub source: Option<Source>,
}

/// One bundle's signers.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Bundle")]
pub struct WrittenPinned {
    /// OpenSSH public keys, such as "ssh-ed25519 AAAA…".
    #[schemars(with = "Vec<String>")]
    signers: Vec<Signer>,
    /// How many different signers a version needs. 1 if left out.
    threshold: Option<usize>,
    /// Whether root keeps it and it runs as part of the managed layer.
    #[serde(default)]
    required: bool,
    /// Where updates come from: a file, an https:// URL or an oci:// reference.
    #[schemars(with = "Option<String>")]
    source: Option<Source>,
}

impl TryFrom<WrittenPinned> for Pinned {
    type Error = String;

    fn try_from(WrittenPinned { signers, threshold, required, source }: WrittenPinned) -> Result<Self, String> {
        let source = source.map(|source| source.under(crate::dirs::MANAGED_CONFIG_DIR.as_ref()));
        Ok(Self { pin: Pin::new(signers, threshold)?, required, source })
    }
}

/// Refuses the managed keys in any other file, and in the managed one a path that a user's variable would move.
pub fn parse_config(kind: LayerKind, document: &Document) -> Result<ConfigFile, Mistake> {
    let file = document.parse()?;
    check_keys(kind, document, &file).map(|()| file)
}

fn check_keys(kind: LayerKind, document: &Document, file: &ConfigFile) -> Result<(), Mistake> {
    if kind == LayerKind::Managed {
        let in_home = file.policy.iter().find(|(_, entry)| entry.source.as_ref().is_some_and(|s| s.starts_with("~/")));
        let why = "a managed component cannot be in a user's home";
        return in_home.map_or(Ok(()), |(name, _)| Err(document.mistake(&["policy", name, "source"], why)));
    }
    let keys = [
        ("forbid_unsigned_components", file.forbid_unsigned_components),
        ("revoked_signers", !file.revoked_signers.is_empty()),
        ("bundle", !file.bundle.is_empty()),
    ];
    match keys.into_iter().find(|(_, is_set)| *is_set) {
        Some((key, _)) => Err(document.mistake(&[key], format!("only the managed config can set `{key}`"))),
        None => Ok(()),
    }
}

impl Controls {
    /// Those of a reading that starts with the managed file, if there is one.
    pub fn of(reading: &Reading) -> Self {
        reading.layers.first().map_or_else(Self::default, |layer| Self {
            forbid_unsigned_components: layer.file.forbid_unsigned_components,
            revoked_signers: layer.file.revoked_signers.clone(),
            bundles: layer.file.bundle.clone(),
        })
    }

    /// An error if the managed file has a mistake: it may have been meant to revoke a key.
    pub fn read() -> anyhow::Result<Self> {
        let reading = Reading::managed_file_alone();
        reading.mistakes.first().map_or_else(|| Ok(Self::of(&reading)), |(mistake, _)| Err(mistake.clone().into()))
    }

    pub fn pins(&self, name: &Name) -> bool {
        self.bundles.contains_key(name)
    }

    pub fn requires(&self, name: &Name) -> bool {
        self.bundles.get(name).is_some_and(|pinned| pinned.required)
    }

    pub fn required(&self) -> impl Iterator<Item = &Name> {
        self.bundles.keys().filter(|name| self.requires(name))
    }

    /// The managed config's signers for a name, else the stored ones. What earlier versions revoked stays revoked.
    pub fn standing_pin(&self, name: &Name, active: Option<&Active>) -> Option<Pin> {
        let stored = active.map(|active| &active.pin);
        let pin = self.bundles.get(name).map(|pinned| &pinned.pin).or(stored)?;
        Some(pin.clone().revoking(stored.into_iter().flat_map(|stored| &stored.revoked)))
    }

    /// Who may sign the next version of an active bundle.
    pub fn pin_in_effect(&self, active: &Active) -> Pin {
        let pin = self.standing_pin(&active.manifest.header.name, Some(active));
        pin.unwrap_or_else(|| active.pin.clone()).revoking(&self.revoked_signers)
    }

    /// Anyone can sign with a key of their own, so only a signer pinned here makes a component signed.
    pub fn check_components(&self, header: &Header) -> Result<(), Refusal> {
        if !self.forbid_unsigned_components || header.components.is_empty() || self.pins(&header.name) {
            return Ok(());
        }
        let detail = "has components, and the managed config allows only those of the bundles that it pins";
        Err(Reason::Managed.because(format!("{} {detail}", header.name)))
    }
}
