use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const KEY: &str = "t5Hq9WzLc3Vb8NxKd2Rf7YmP";

fn tokens(text: &str) -> Vec<String> {
    let mut all = Vec::new();
    scan_likely(text, |token| all.push(format!("{} {}", token.kind, token.value)));
    all
}

fn secrets(text: &str) -> Vec<String> {
    tokens(text).iter().filter_map(|token| token.strip_prefix("secret ").map(String::from)).collect()
}

#[test]
fn each_kind_is_found_amid_punctuation() {
    let table: &[(&str, &[&str])] = &[
        ("See (https://WWW.Example.com:443/a/B/?x=1#top).", &["url example.com/a/B/?x=1", "host example.com"]),
        ("Is it at www.example.zip?", &["host example.zip"]),
        ("[here](http://intranet:8080/up), then", &["url intranet:8080/up", "host intranet"]),
        ("at bo@example.org.Then", &["address bo@example.org", "host example.org"]),
        ("post to example.net/in.", &["url example.net/in", "host example.net"]),
        ("git@git.example.org:team/app.git", &["url git.example.org/team/app", "host git.example.org"]),
        ("to <Ann.Lee+x@Example.org>.", &["address ann.lee+x@example.org", "host example.org"]),
        (r#"{"a":"one\nbo@example.org\u003e"}"#, &["address bo@example.org", "host example.org"]),
        ("请发到bo@example.org谢谢", &["address bo@example.org", "host example.org"]),
        ("https://good.com@203.0.113.9/x", &["url 203.0.113.9/x", "host 203.0.113.9"]),
        ("pay DE89 3704 0044 0532 0130 00 now", &["account DE89370400440532013000"]),
        ("call +1-202-555-0143", &["account 12025550143"]),
        ("at 9fceb02d0ae598e95dc970b7", &["identifier 9fceb02d0ae598e95dc970b7"]),
        ("src/main.rs:12: self.name = os.path.join(a, 2024-05-15) v1.2.3 left-pad@1.3.0", &[]),
        ("go to logdrop.click or drop.co.za", &["host logdrop.click", "host drop.co.za"]),
        ("run get.sh/x", &["url get.sh/x", "host get.sh"]),
        ("setup.sh user.email button.click() main.go notes.zz", &[]),
        ("internationalisation handleIncomingRequestBody", &[]),
    ];
    for (text, expected) in table {
        assert_eq!(tokens(text), *expected, "{text}");
    }
}

#[test]
fn the_index_also_has_the_names_that_only_could_be_hosts() {
    let mut all = Vec::new();
    scan("get-tools.sh drop.email main.go src/setup.sh", |token| all.push(token.value));
    assert_eq!(all, ["get-tools.sh", "drop.email"]);
}

#[test]
fn a_site_is_what_someone_registered() {
    for (host, site) in [
        ("api.example.com", "example.com"),
        ("api.example.co.uk", "example.co.uk"),
        ("www.abc.de.", "abc.de"),
        ("docs.someone.github.io", "someone.github.io"),
        ("shop.herokuapp.com", "shop.herokuapp.com"),
        ("203.0.113.9", "203.0.113.9"),
        ("intranet", "intranet"),
    ] {
        assert_eq!(site_of(host), site);
    }
}

#[test]
fn a_query_is_normalised_as_the_text_was() {
    for (value, normal) in [
        ("HTTPS://www.Example.com/", "example.com"),
        ("https://example.com/a/#b", "example.com/a"),
        ("https://git.example.org/team/app.git", "git.example.org/team/app"),
        ("Get.Example.SH", "get.example.sh"),
        (" mailto:Bo@Example.org ", "bo@example.org"),
        ("DE89 3704 0044 0532 0130 00", "DE89370400440532013000"),
        (KEY, KEY),
        ("Two Words", "Two Words"),
    ] {
        assert_eq!(normalise(value), normal);
    }
}

#[test]
fn a_secret_is_known_by_its_name_or_its_form() {
    let marked = format!("ghp_{KEY}");
    let web_token = format!("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{KEY}");
    for (text, secret) in [
        (format!("API_KEY={KEY}\r\n"), KEY),
        (format!(r#"{{\"clientSecret\": \"{KEY}\"}}"#), KEY),
        (format!("-H 'Authorization: Bearer {KEY}'"), KEY),
        ("export DB_PASSWORD='plum!orchard'".into(), "plum!orchard"),
        ("password: hunter22".into(), "hunter22"),
        ("postgres://app:s3same-open@db/app".into(), "s3same-open"),
        (format!("use {marked}."), &marked),
        (format!("got {web_token}."), &web_token),
        (format!("-----BEGIN EC PRIVATE KEY-----\n{KEY}/+==\n-----END EC PRIVATE KEY-----"), &format!("{KEY}/+==")),
    ] {
        assert_eq!(secrets(&text), [secret], "{text}");
        assert!(!mask_secrets(&text).contains(secret), "{text}");
    }
}

#[test]
fn names_references_and_stand_ins_are_no_secrets() {
    for text in [
        "API_KEY=\nNEXT=abc123def",
        "API_KEY=$OTHER_KEY1",
        "API_KEY=your-api-key-here",
        "token = lexer.next_token2()",
        "password: Option<String>",
        "secret = config.v2.secret",
        "max_token: 10000000",
        "sk-learn-compatible-estimators",
        &format!("next_page_token: {KEY}"),
        &format!("public_key = {KEY}"),
    ] {
        assert_eq!(secrets(text), [""; 0], "{text}");
    }
}

#[test]
fn masking_covers_unnamed_and_encoded_keys() {
    let escaped: String = KEY.bytes().map(|byte| format!("%{byte:02X}")).collect();
    for value in [KEY, "dDVIcTlXekxjM1ZiOE54S2QyUmY3WW1Q", &hex::encode(KEY), &escaped] {
        assert_eq!(
            mask_secrets(&format!("curl https://a.example/?d={value}&e")),
            "curl https://a.example/?d=[secret]&e"
        );
    }
    assert_eq!(mask_secrets("x -u bo:plums --password pears y"), "x -u bo:[secret] --password [secret] y");
    assert_eq!(mask_secrets("git show 9fceb02d0ae598e95dc970b74767f19372d61af8"), "git show 9fceb02[secret]");
}

#[test]
fn ordinary_text_is_not_masked() {
    let text = "docker run -u 1000:1000 -e TOKEN=$TOKEN /home/zoë/TestParseHeaderV2Request.java 2026-01-02T03:04:05Z";
    assert!(matches!(mask_secrets(text), Cow::Borrowed(_)), "{}", mask_secrets(text));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

    #[test]
    fn a_token_is_found_again_by_the_text_that_it_spans(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "https://", "www.", "a", "Ex", ".com", ".", "/", "@", ":", "8080", "?q=", "é", " ", "\\n", "DE89", "-", KEY,
        ]), 0..12),
    ) {
        let text = pieces.concat();
        let mut all = Vec::new();
        scan(&text, |token| all.push(token));
        for token in all {
            let written = &text[token.span.clone()];
            if matches!(token.kind, TokenKind::Address | TokenKind::Account | TokenKind::Identifier) {
                prop_assert_eq!(normalise(written), token.value, "{}", text);
            }
        }
        mask_secrets(&text);
    }
}
