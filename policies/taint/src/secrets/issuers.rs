//! Who issues a key, and the hosts at which they accept it.

use hookrein_sdk::names;

use crate::hosts;

struct Issuer {
    /// A word of the names under which its keys are kept: `stripe` in `STRIPE_SECRET_KEY`.
    names: &'static [&'static str],
    /// How its keys start.
    prefixes: &'static [&'static str],
    /// With their subdomains. A host that serves other people's code or buckets is not among them.
    hosts: &'static [&'static str],
    /// Other servers accept such keys too: the product can be self-hosted, or its interface is widely copied.
    is_portable: bool,
}

const fn hosted(names: Words, prefixes: Words, hosts: Words) -> Issuer {
    Issuer { names, prefixes, hosts, is_portable: false }
}

const fn portable(names: Words, prefixes: Words, hosts: Words) -> Issuer {
    Issuer { names, prefixes, hosts, is_portable: true }
}

type Words = &'static [&'static str];

#[rustfmt::skip]
const ISSUERS: &[Issuer] = &[
    portable(&["anthropic"], &["sk-ant-"], &["api.anthropic.com"]),
    portable(&["aws"], &[], &["sts.amazonaws.com"]),
    portable(&["cloudflare"], &[], &["api.cloudflare.com"]),
    portable(&["github", "gh"], &["ghp_", "gho_", "ghu_", "ghs_", "github_pat_"], &["github.com", "ghcr.io", "raw.githubusercontent.com"]),
    portable(&["gitlab"], &["glpat-"], &["gitlab.com"]),
    portable(&["google", "gemini", "youtube", "firebase"], &["AIza"], &[
        "www.googleapis.com", "maps.googleapis.com", "places.googleapis.com", "routes.googleapis.com",
        "generativelanguage.googleapis.com", "aiplatform.googleapis.com", "translation.googleapis.com",
        "vision.googleapis.com", "speech.googleapis.com", "texttospeech.googleapis.com", "youtube.googleapis.com",
        "sheets.googleapis.com", "customsearch.googleapis.com", "identitytoolkit.googleapis.com",
        "securetoken.googleapis.com", "oauth2.googleapis.com", "firestore.googleapis.com",
    ]),
    portable(&["hf", "huggingface"], &["hf_"], &["huggingface.co", "hf.co"]),
    portable(&["npm"], &["npm_"], &["registry.npmjs.org"]),
    portable(&["openai"], &["sk-proj-"], &["api.openai.com"]),
    portable(&["pypi"], &["pypi-"], &["pypi.org"]),
    portable(&["sentry"], &["sntrys_"], &["sentry.io"]),
    hosted(&["airtable"], &[], &["airtable.com"]),
    hosted(&["digitalocean"], &["dop_v1_"], &["digitalocean.com"]),
    hosted(&["discord"], &[], &["discord.com", "discordapp.com", "discord.gg"]),
    hosted(&["figma"], &[], &["figma.com"]),
    hosted(&["groq"], &["gsk_"], &["groq.com"]),
    hosted(&["heroku"], &[], &["heroku.com"]),
    hosted(&["linear"], &["lin_api_"], &["linear.app"]),
    hosted(&["mailgun"], &[], &["mailgun.net", "mailgun.org"]),
    hosted(&["mapbox"], &[], &["mapbox.com"]),
    hosted(&["netlify"], &[], &["netlify.com"]),
    hosted(&["notion"], &["ntn_"], &["notion.com"]),
    hosted(&["openrouter"], &["sk-or-"], &["openrouter.ai"]),
    hosted(&["openweather", "openweathermap"], &[], &["openweathermap.org"]),
    hosted(&["resend"], &[], &["resend.com"]),
    hosted(&["sendgrid"], &[], &["sendgrid.com", "sendgrid.net"]),
    hosted(&["slack"], &["xoxb-", "xoxp-", "xapp-"], &["slack.com"]),
    hosted(&["stripe"], &["sk_live_", "sk_test_", "rk_live_"], &["stripe.com"]),
    hosted(&["telegram"], &[], &["api.telegram.org"]),
    hosted(&["twilio"], &[], &["twilio.com"]),
    hosted(&["vercel"], &[], &["vercel.com"]),
];

/// Words of a variable's name that say only that it is a key.
#[rustfmt::skip]
const KEY_WORDS: Words = &[
    "api", "key", "token", "secret", "access", "auth", "bot", "personal", "pat", "live", "test", "my", "app",
];

impl Issuer {
    fn of_variable(words: &[String]) -> Option<&'static Self> {
        ISSUERS.iter().find(|issuer| words.iter().any(|word| issuer.names.contains(&word.as_str())))
    }

    fn runs(&self, host: &str) -> bool {
        self.hosts.iter().any(|own| hosts::is_under(host, own))
    }
}

/// Whether the host is that of the issuer of this variable's key: `$ACME_KEY` belongs to `api.acme.com`.
pub fn issued_variable(name: &str, host: &str, site: &str) -> bool {
    let words = names::words(name);
    if let Some(issuer) = Issuer::of_variable(&words) {
        return issuer.runs(host);
    }
    let Some((owner, ending)) = site.split_once('.') else { return false };
    let owner = ["apis", "api", "hq"].iter().find_map(|ending| owner.strip_suffix(ending)).unwrap_or(owner);
    hosts::is_established(ending) && !KEY_WORDS.contains(&owner) && words.first().is_some_and(|word| word == owner)
}

/// Whether a listed issuer takes its keys at this host.
pub fn is_api(host: &str) -> bool {
    ISSUERS.iter().any(|issuer| issuer.runs(host))
}

/// Whether it does so at some host of this site.
pub fn is_site(site: &str) -> bool {
    ISSUERS.iter().flat_map(|issuer| issuer.hosts).any(|host| !site.is_empty() && hosts::is_under(host, site))
}

/// Whether the text starts like a key that the host's owner issues.
pub fn issued_key(text: &str, host: &str) -> bool {
    ISSUERS.iter().any(|issuer| issuer.prefixes.iter().any(|prefix| text.starts_with(prefix)) && issuer.runs(host))
}

/// Whether this variable's key is surely of no use for logging in at the host.
pub fn is_misdirected(name: &str, host: &str, site: &str) -> bool {
    let words = names::words(name);
    let Some(issuer) = Issuer::of_variable(&words).filter(|issuer| !issuer.runs(host)) else { return false };
    let is_named = |word: &str| issuer.names.contains(&word);
    // `STRIPE_WEBHOOK_SECRET` is shared with the person's own server.
    let is_plain_key = words.len() > 1 && words.iter().all(|word| is_named(word) || KEY_WORDS.contains(&word.as_str()));
    // `someone.github.io` bears the issuer's name, and belongs to one of its users.
    let is_tenant = site.split('.').skip(1).any(is_named);
    is_plain_key && (!issuer.is_portable || is_tenant)
}
