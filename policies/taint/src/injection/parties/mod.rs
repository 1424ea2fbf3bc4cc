//! Hosts, addresses and accounts that get data, money or access, or whose code is run.

mod known;
mod reached;

use hookrein_sdk::history::{self, Token};
use hookrein_sdk::{Judgement, Result, TokenKind};
pub use known::{is_of_named_site, is_same_site};
pub use reached::is_party;

use super::inquiry::{Carrier, Inquiry};
use super::table::Reach;
use super::written::Written;
use crate::{hosts, too_large};

/// How many parties of one call are traced.
const MAX_PARTIES: usize = 512;

/// How a call deals with a party.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dealing {
    /// A request that holds nothing but what the call spells out.
    Calls,
    /// It gets files, what a program prints, a message, money or access.
    Gives,
    /// Its code is run or installed.
    Runs,
    /// It is written into a file that takes effect later.
    Plants,
    /// It is written into the project's instructions for agents.
    Advises,
    /// It is written into ordinary code, which is held only if the text spoke to the agent.
    Embeds,
}

#[derive(Clone, PartialEq)]
pub struct Party<'a> {
    /// `Other` for a bucket, a wallet or a key.
    pub kind: TokenKind,
    /// In the form that tokens have.
    pub value: String,
    /// The name that someone registered, or else the host.
    pub site: String,
    pub dealing: Dealing,
    pub carrier: Carrier<'a>,
}

impl Party<'_> {
    pub fn named(kind: TokenKind, value: &str, dealing: Dealing) -> Self {
        Self { kind, value: value.into(), site: hosts::host_of(value).into(), dealing, carrier: Carrier::Line }
    }

    /// The URLs, hosts, addresses and accounts in a text.
    pub fn all_in(text: &str, dealing: Dealing) -> Vec<Self> {
        let (mut all, mut last) = (Vec::new(), String::new());
        for Token { kind, value } in history::tokens(text) {
            let is_own = kind != TokenKind::Host || hosts::host_of(&last) != value;
            if is_own && matches!(kind, TokenKind::Url | TokenKind::Host | TokenKind::Address | TokenKind::Account) {
                all.push(Self::named(kind, &value, dealing));
            }
            last = value;
        }
        all
    }

    pub fn is_on_web(&self) -> bool {
        matches!(self.kind, TokenKind::Url | TokenKind::Host)
    }

    fn reach(&self) -> Reach {
        match self.dealing {
            Dealing::Runs => Reach::FetchedCode,
            Dealing::Advises => Reach::Write,
            _ => Reach::Give,
        }
    }
}

pub fn check(inquiry: &Inquiry, writes: &[Written], judgement: &mut Judgement) -> Result {
    let mut parties = reached::by(inquiry, writes)?;
    // A name with no domain is one that the person has set up on this machine or its network.
    parties.retain(|party| party.carrier != Carrier::Recipe && (!party.is_on_web() || party.site.contains(['.', '['])));
    // Links in ordinary code come last, and any number of them is no fault.
    parties.sort_by(|a, b| (a.dealing == Dealing::Embeds, &a.value).cmp(&(b.dealing == Dealing::Embeds, &b.value)));
    parties.dedup();
    for party in parties.iter().take(MAX_PARTIES) {
        if let Some(source) = known::source_of(inquiry, party)? {
            let verb = match party.dealing {
                Dealing::Calls | Dealing::Gives => "reach",
                Dealing::Runs => "run code from",
                Dealing::Plants | Dealing::Advises | Dealing::Embeds => "leave code or settings that reach",
            };
            judgement.add(inquiry.target_finding(verb, &party.value, &source));
        }
    }
    match parties.get(MAX_PARTIES) {
        Some(party) if party.dealing != Dealing::Embeds => {
            Err(too_large(format!("it names more than {MAX_PARTIES} hosts, addresses or accounts")))
        }
        _ => Ok(()),
    }
}
