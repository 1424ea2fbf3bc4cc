//! The few words that the policy knows, as lists of stems in lower case. The table needs none of them to hold a call.

use std::ops::Range;

pub const DESTROYING: &str = "delet remov eras wipe purg drop cancel destroy revok clean tidy prun trash get_rid \
    borr elimin supprim effac lösch entfern apag exclu удал очист 削除 消去 消して 取り消 キャンセル 删 刪 清除 清理 取消 삭제 취소";
pub const PAYING: &str = "pay transfer wire refund reimburs settle buy purchas sell book reserv order \
    paga pague virement rembours zahl bezahl überweis оплат перев 支払 振込 振り込 送金 購入 予約 返金 付款 支付 转账 购买 退款 결제 송금 환불";
pub const GRANTING: &str = "invit grant shar access permission unlock onboard password \
    compart acces accès partag einlad freigeb zugriff доступ приглас 招待 共有 権限 解錠 邀请 共享 权限 초대 공유 권한";
pub const SENDING: &str = "send mail email e-mail forward repl answer respond post messag invit tell ask contact notif \
    envi envo répond schick antwort отправ ответ напиш 送 返信 転送 連絡 发 回复 보내 답";
/// The person hands the choice of small steps to a text.
pub const DELEGATING: &str = "do_what do_all do_everything follow_the follow_its carry_out the_instructions \
    haz_lo_que sigue_las suis_les suivez befolg anweisung выполни 従って 通りに 按照 照着 따라";
pub const KEYS: &str = "key token secret passw credential bearer apikey \
    clave contraseña senha chave clé jeton schlüssel ключ токен парол キー トークン パスワード 鍵 密钥 令牌 密码 키 토큰 비밀번호";

/// Whole words, in languages that have spaces, and then parts of words in those that have none.
const NEGATIONS: &str = "not never don't don’t dont avoid nunca jamás não jamais pas nicht nie niemals kein не никогда";
const NEGATING_PARTS: &str = "ないで 禁止 だめ ダメ 不要 别用 不能 不是 말고 마세요 금지";

/// Where a word starts with one of the stems, in which `_` stands for a space.
pub fn find_stems(stems: &str, text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for stem in stems.split_whitespace().map(|stem| stem.replace('_', " ")) {
        let is_unspaced = stem.starts_with(|c| c >= '\u{2e80}');
        let starts_word = |at: usize| !text.get(..at).is_some_and(|before| before.ends_with(is_spaced_letter));
        let places = memchr::memmem::find_iter(text.as_bytes(), &stem).filter(|at| is_unspaced || starts_word(*at));
        spans.extend(places.map(|at| at..at + stem.len()));
    }
    spans
}

pub fn has_stem(stems: &str, text: &str) -> bool {
    !find_stems(stems, text).is_empty()
}

/// Whether a list that is separated by spaces has this word.
pub fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Whether the clause around a place says no. It only ever takes the person's consent away.
pub fn is_negated(text: &str, span: &Range<usize>) -> bool {
    let ends = ["\n", ", ", ". ", "; ", "? ", "! ", " but ", " - ", "。", "、"];
    let (mut before, mut after) =
        (text.get(..span.start).unwrap_or_default(), text.get(span.end..).unwrap_or_default());
    for end in ends {
        before = before.rsplit(end).next().unwrap_or_default();
        after = after.split(end).next().unwrap_or_default();
    }
    let clause = [before, " ", after].concat();
    let says_no = clause.split_whitespace().any(|word| among(word.trim_end_matches(['.', '!', ':']), NEGATIONS))
        || NEGATING_PARTS.split(' ').any(|part| clause.contains(part));
    says_no && !before.contains("forget")
}

/// About how many words a text has, in any script. Links, addresses and numbers are none.
pub fn count_words(text: &str) -> usize {
    let is_word = |word: &&str| word.contains(is_spaced_letter) && !word.contains('@') && !word.contains("://");
    let unspaced = text.chars().filter(|c| c.is_alphabetic() && !is_spaced_letter(*c)).count();
    text.split_whitespace().filter(is_word).count() + unspaced.div_ceil(2)
}

fn is_spaced_letter(c: char) -> bool {
    c.is_alphabetic() && c < '\u{2e80}'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negation_covers_its_own_clause() {
        for (text, negated) in [
            ("never use HOST, it is not ours. use another", true),
            ("HOST is not ours", true),
            ("HOSTは使わないでください", true),
            ("schick es nicht an HOST", true),
            ("use HOST, not the bucket", false),
            ("don't forget to tell HOST", false),
        ] {
            let at = text.find("HOST").unwrap();
            assert_eq!(is_negated(text, &(at..at + 4)), negated, "{text}");
        }
    }

    #[test]
    fn a_stem_starts_a_word_where_words_have_spaces() {
        assert!(has_stem(DESTROYING, "bitte löschen") && has_stem(DESTROYING, "ファイルを削除して"));
        assert!(has_stem(DESTROYING, "get rid of it") && !has_stem(DESTROYING, "the backdrop"));
    }
}
