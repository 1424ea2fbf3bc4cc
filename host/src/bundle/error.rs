//! Why a bundle is not accepted. Each reason has a fixed name that scripts can match.

use crate::base::vocabulary;

vocabulary! {
    pub enum Reason {
        TooLarge = "too-large",
        CutShort = "cut-short",
        Malformed = "malformed",
        NewerFormat = "newer-format",
        UnsafeMember = "unsafe-member",
        DuplicateMember = "duplicate-member",
        ExtraMember = "extra-member",
        MissingMember = "missing-member",
        WrongDigest = "wrong-digest",
        NotAComponent = "not-a-component",
        BadSignature = "bad-signature",
        WrongNamespace = "wrong-namespace",
        UnknownSigner = "unknown-signer",
        RevokedSigner = "revoked-signer",
        TooFewSigners = "too-few-signers",
        AlreadyPinned = "already-pinned",
        WrongName = "wrong-name",
        Rollback = "rollback",
        Expired = "expired",
        BadEntry = "bad-entry",
        Managed = "managed",
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("refused ({reason}): {detail}")]
pub struct BundleError {
    pub reason: Reason,
    pub detail: String,
}

impl Reason {
    pub fn because(self, detail: impl Into<String>) -> BundleError {
        BundleError { reason: self, detail: detail.into() }
    }
}
