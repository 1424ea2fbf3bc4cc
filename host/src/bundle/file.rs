//! A bundle file: its members, and the checks that need no knowledge of who may sign.

use std::collections::BTreeMap;

use super::archive::{self, MAX_BUNDLE_BYTES};
use super::manifest::{Digest, Manifest};
use super::signature::Signature;
use super::{BundleError, Reason};

pub const MAX_SIGNATURES: usize = 16;

const MANIFEST: &str = "manifest.toml";

/// A bundle whose signatures match its manifest and whose components match their digests.
/// Anyone can make one: only a [`super::Pin`] says whether to trust it.
#[derive(Clone, Debug)]
pub struct Bundle {
    pub manifest: Manifest,
    /// In the order of their fingerprints, one for each key.
    pub signatures: Vec<Signature>,
    pub components: BTreeMap<Digest, Vec<u8>>,
}

impl Bundle {
    pub fn decode(bytes: &[u8]) -> Result<Self, BundleError> {
        let mut members = archive::read(bytes)?;
        let missing = |path: &str| Reason::MissingMember.because(format!("{path} is not in the bundle"));
        let manifest = members.remove(MANIFEST).ok_or_else(|| missing(MANIFEST))?;
        let signatures = (0..MAX_SIGNATURES).map_while(|index| members.remove(&signature_member(index)));
        let signatures = signatures.map(|text| Signature::check(text, manifest)).collect::<Result<Vec<_>, _>>()?;
        let mut bundle = Self { manifest: Manifest::parse(manifest)?, signatures: Vec::new(), components: [].into() };
        for signature in signatures {
            if bundle.signatures.iter().any(|earlier| earlier.by() == signature.by()) {
                return Err(Reason::DuplicateMember.because(format!("{} has signed twice", signature.by())));
            }
            bundle.attach(signature)?;
        }
        for digest in &bundle.manifest.header.components {
            let component = members.remove(&digest.member()).ok_or_else(|| missing(&digest.member()))?;
            check_digest(digest, component)?;
            bundle.components.insert(digest.clone(), component.to_vec());
        }
        if let Some(path) = members.keys().next() {
            return Err(Reason::ExtraMember.because(format!("{path:?} is not named by the manifest")));
        }
        // Headers, padding and order are not signed, so only one form of them is accepted.
        if !bundle.encode().is_ok_and(|encoded| encoded == bytes) {
            return Err(Reason::Malformed.because("the archive is not laid out as `hookrein bundle pack` writes it"));
        }
        Ok(bundle)
    }

    pub fn encode(&self) -> anyhow::Result<Vec<u8>> {
        let manifest = [(MANIFEST.to_owned(), self.manifest.text.as_bytes())];
        let signatures = self.signatures.iter().enumerate();
        let signatures = signatures.map(|(index, signature)| (signature_member(index), signature.armoured.as_bytes()));
        let components = self.components.iter().map(|(digest, component)| (digest.member(), component.as_slice()));
        let bytes = archive::write(manifest.into_iter().chain(signatures).chain(components))?;
        if bytes.len() as u64 > MAX_BUNDLE_BYTES {
            return Err(archive::too_large().into());
        }
        archive::read(&bytes)?;
        Ok(bytes)
    }

    /// Takes the place of an earlier signature by the same key.
    pub fn attach(&mut self, signature: Signature) -> Result<(), BundleError> {
        self.signatures.retain(|earlier| earlier.by() != signature.by());
        if self.signatures.len() == MAX_SIGNATURES {
            return Err(Reason::TooLarge.because(format!("a bundle holds at most {MAX_SIGNATURES} signatures")));
        }
        self.signatures.push(signature);
        self.signatures.sort_by_key(Signature::by);
        Ok(())
    }
}

pub fn check_digest(digest: &Digest, component: &[u8]) -> Result<(), BundleError> {
    if Digest::of(component) == *digest {
        return Ok(());
    }
    Err(Reason::WrongDigest.because(format!("{} does not have the digest in the manifest", digest.member())))
}

fn signature_member(index: usize) -> String {
    format!("signatures/{}.sig", index + 1)
}
