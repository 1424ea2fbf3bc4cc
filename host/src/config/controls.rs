//! The keys that only the managed config has.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{DEFAULT_POLICIES, LoadedLayers, Mode};
use crate::bundle::manifest::Header;
use crate::bundle::{Active, BundleError, BundleSource, Fingerprint, Name, Pin, Reason, Signer};

/// [`super::ConfigFile`] documents each field.
#[derive(Clone, Debug, Default)]
pub struct Controls {
    pub forbid_unsigned_components: bool,
    pub revoked_signers: BTreeSet<Fingerprint>,
    pub bundles: BTreeMap<Name, Pinned>,
    /// The whole managed layer is in shadow mode.
    pub is_shadow: bool,
}

/// A `[bundle.NAME]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "WrittenPinned")]
pub struct Pinned {
    pub pin: Pin,
    pub required: bool,
    pub source: Option<BundleSource>,
    pub min_serial: u64,
    pub is_shadow: bool,
    pub may_replace: Vec<String>,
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
    source: Option<BundleSource>,
    /// The lowest serial that the machine accepts.
    #[serde(default)]
    min_serial: u64,
    /// For a required bundle: with `shadow`, all that it brings is only logged.
    mode: Option<Mode>,
    /// For a required bundle: the default policies whose place its entries of the same name take. "*" is all of them.
    #[serde(default)]
    may_replace: Vec<String>,
}

impl TryFrom<WrittenPinned> for Pinned {
    type Error = String;

    fn try_from(written: WrittenPinned) -> Result<Self, String> {
        let WrittenPinned { signers, threshold, required, source, min_serial, mode, may_replace } = written;
        if !required && (mode.is_some() || !may_replace.is_empty()) {
            return Err("`mode` and `may_replace` need `required = true`".into());
        }
        if mode == Some(Mode::Off) {
            return Err("the mode of a bundle is `enforce` or `shadow`".into());
        }
        if let Some(name) = may_replace.iter().find(|name| *name != "*" && !DEFAULT_POLICIES.contains(&name.as_str())) {
            return Err(format!("`may_replace` takes \"*\" or any of {}, not `{name}`", DEFAULT_POLICIES.join(", ")));
        }
        let is_shadow = mode == Some(Mode::Shadow);
        let source = source.map(|source| source.under(crate::base::dirs::MANAGED_CONFIG_DIR.as_ref()));
        Ok(Self { pin: Pin::new(signers, threshold)?, required, source, min_serial, is_shadow, may_replace })
    }
}

impl Pinned {
    /// Whether the bundle's entry of this name takes a default policy's place.
    pub(crate) fn lets_replace(&self, policy: &str) -> bool {
        DEFAULT_POLICIES.contains(&policy) && self.may_replace.iter().any(|name| name == "*" || name == policy)
    }
}

impl Controls {
    /// Those of a reading that starts with the managed file, if there is one.
    pub fn of(loaded: &LoadedLayers) -> Self {
        loaded.layers.first().map_or_else(Self::default, |layer| Self {
            forbid_unsigned_components: layer.file.forbid_unsigned_components && !layer.file.is_shadow(),
            is_shadow: layer.file.is_shadow(),
            revoked_signers: layer.file.revoked_signers.clone(),
            bundles: layer.file.bundle.clone(),
        })
    }

    /// An error if the managed file has a mistake: it may have been meant to revoke a key.
    pub fn read() -> anyhow::Result<Self> {
        let loaded = LoadedLayers::managed_file_alone();
        loaded.mistakes.first().map_or_else(|| Ok(Self::of(&loaded)), |(mistake, _)| Err(mistake.clone().into()))
    }

    pub fn pins(&self, name: &Name) -> bool {
        self.bundles.contains_key(name)
    }

    pub fn requires(&self, name: &Name) -> bool {
        self.bundles.get(name).is_some_and(|pinned| pinned.required)
    }

    /// Whether the managed config puts this bundle in shadow mode.
    pub(crate) fn shadows(&self, name: &Name) -> bool {
        self.bundles.get(name).is_some_and(|pinned| pinned.required && (self.is_shadow || pinned.is_shadow))
    }

    pub(crate) fn check_serial(&self, header: &Header) -> Result<(), BundleError> {
        let (name, serial) = (&header.name, header.serial);
        match self.bundles.get(name).map(|pinned| pinned.min_serial).filter(|lowest| serial < *lowest) {
            Some(lowest) => Err(Reason::Rollback
                .because(format!("{name} has serial {serial}, and the managed config asks for at least {lowest}"))),
            None => Ok(()),
        }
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
    pub fn check_components(&self, header: &Header) -> Result<(), BundleError> {
        if !self.forbid_unsigned_components || header.components.is_empty() || self.pins(&header.name) {
            return Ok(());
        }
        let detail = "has components, and the managed config allows only those of the bundles that it pins";
        Err(Reason::Managed.because(format!("{} {detail}", header.name)))
    }
}
