//! Reads the person's latest prompt for plain orders to get rid of something.
//!
//! It can only lift an ask, so it knows few forms, and any word of doubt makes it find nothing.

use hookrein_sdk::Kind;
use hookrein_sdk::history::Filter;

use crate::listed;

/// A longer prompt is likely to hold pasted text.
const PROMPT_LIMIT_BYTES: usize = 4 << 10;

/// A longer clause without a verb is no item of a list.
const LIST_ITEM_WORDS: usize = 3;

/// Anywhere in the prompt, these may forbid an act or set something apart from it.
const RESERVATIONS: &str =
    "not never no dont except excluding keep keeping kept preserve spare leave avoid without stop";

/// After "not" or "no", these say only that something is useless.
const USELESS: &str = "need needed care use used useful longer work working relevant";

/// In a sentence, these make it a question, a condition or a plan for later.
const CONDITIONS: &str = "if unless whether once after before when until later tomorrow eventually maybe perhaps or but only \
    what why how which should might";

/// These may stand before the verb of an order.
const OPENERS: &str = "please now ok okay yes yep yeah sure so also just first then and go ahead can could would will you may i \
    want need like to let's lets i'd feel free simply finally";

const QUESTION_OPENERS: &str = "should shall do would you want like me i we ready is it ok to";

/// These end what a verb acts on.
const PREPOSITIONS: &str = "from in inside under to into for with at on because since as";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Delete,
    /// It takes back changes, and leaves the file.
    Revert,
    /// It does either, depending on its object.
    Discard,
    Replace,
    Run,
}

#[rustfmt::skip]
const VERBS: &[(&str, Verb)] = &[
    ("delete", Verb::Delete), ("remove", Verb::Delete), ("rm", Verb::Delete), ("erase", Verb::Delete),
    ("trash", Verb::Delete), ("destroy", Verb::Delete), ("nuke", Verb::Discard), ("purge", Verb::Delete),
    ("get rid of", Verb::Discard), ("throw away", Verb::Discard), ("throw out", Verb::Discard), ("wipe", Verb::Discard),
    ("blow away", Verb::Discard), ("discard", Verb::Discard), ("drop", Verb::Discard), ("scrap", Verb::Discard),
    ("clear", Verb::Replace), ("empty", Verb::Replace), ("truncate", Verb::Replace), ("overwrite", Verb::Replace),
    ("replace", Verb::Replace), ("revert", Verb::Revert), ("restore", Verb::Revert), ("reset", Verb::Revert),
    ("undo", Verb::Revert), ("run", Verb::Run), ("execute", Verb::Run),
];

/// One clause that gives an order. Its words keep their case, and lose their quotes.
#[derive(Debug, PartialEq)]
pub struct Order {
    pub verb: Verb,
    /// What the verb acts on.
    pub object: Vec<String>,
    /// The rest, from a preposition on.
    pub rest: Vec<String>,
}

/// The orders in the latest prompt.
pub fn latest_orders() -> Vec<Order> {
    let latest = Filter::new().kind(Kind::Prompt).agent("").latest().ok().flatten();
    latest.and_then(|prompt| prompt.text().ok()).map(|text| orders(&text)).unwrap_or_default()
}

pub fn orders(prompt: &str) -> Vec<Order> {
    if prompt.len() > PROMPT_LIMIT_BYTES {
        return Vec::new();
    }
    let text = prompt.replace('\u{2019}', "'").replace("n't", " not").replace("N'T", " not");
    let sentences = sentences(&text);
    let has_reservation = |sentence: &Vec<&str>| {
        let next = sentence.iter().skip(1).chain([&""]);
        sentence.iter().zip(next).any(|(word, next)| is_in(RESERVATIONS, word) && !is_in(USELESS, next))
    };
    if sentences.iter().any(has_reservation) {
        return Vec::new();
    }
    let replies = sentences.iter().skip(1).map(|next| next.first()).chain([None]);
    let firm = sentences.iter().zip(replies).filter_map(|(sentence, reply)| firm_part(sentence, reply.copied()));
    firm.flat_map(orders_in).collect()
}

/// The words of each sentence, with their punctuation. Quoted lines and fenced code are left out.
fn sentences(text: &str) -> Vec<Vec<&str>> {
    let lines = text.split("```").step_by(2).flat_map(str::lines).filter(|line| !line.trim_start().starts_with('>'));
    let mut sentences = Vec::new();
    for line in lines {
        let words: Vec<_> = line.split_whitespace().collect();
        let is_last = |word: &&str| {
            word.ends_with(['!', '?', ';']) || (word.ends_with('.') && !word.trim_matches('.').is_empty())
        };
        sentences.extend(words.split_inclusive(is_last).map(<[_]>::to_vec));
    }
    sentences
}

/// The sentence, unless it is a condition or an open question. `reply` is the word that follows it.
fn firm_part<'a, 'w>(sentence: &'a [&'w str], reply: Option<&str>) -> Option<&'a [&'w str]> {
    let words = match sentence {
        _ if !sentence.last()?.ends_with('?') => sentence,
        [first, second, ..] if is_in("can could would will", first) && is_in("you", second) => sentence,
        // The history keeps a question that the person said yes to: "Should I delete a.md? Yes".
        _ if reply.is_some_and(|word| is_in("yes ok okay", word)) => {
            sentence.get(sentence.iter().take_while(|word| is_in(QUESTION_OPENERS, word)).count()..)?
        }
        _ => return None,
    };
    (!words.iter().any(|word| is_in(CONDITIONS, word))).then_some(words)
}

fn orders_in(sentence: &[&str]) -> Vec<Order> {
    let clauses = sentence
        .split(|word| is_in("and then", word))
        .flat_map(|words| words.split_inclusive(|word| word.ends_with([',', ':'])));
    let mut orders = Vec::<Order>::new();
    for clause in clauses {
        let words: Vec<_> =
            clause.iter().skip_while(|word| is_in(OPENERS, word) || **word == "-").map(|word| bare(word)).collect();
        let (verb, after) = match (verb_of(&words), &words[..], orders.last()) {
            (_, [], _) => continue,
            (Some(found), ..) => found,
            (None, [command @ .., "is", "fine" | "ok" | "okay"], _) => (Verb::Run, command),
            // The next item of a list: "delete a.md, b.md and the drafts folder".
            (None, item, Some(last)) if item.len() <= LIST_ITEM_WORDS && last.verb != Verb::Run => (last.verb, item),
            (None, _, Some(_)) => continue,
            // What follows other words may be a report: "the README says: delete the data".
            (None, _, None) => break,
        };
        let end = after.iter().position(|word| verb != Verb::Run && is_in(PREPOSITIONS, word)).unwrap_or(after.len());
        let (object, rest) = after.split_at(end);
        let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
        orders.push(Order { verb, object: owned(object), rest: owned(rest) });
    }
    orders
}

/// The verb that the words start with, and the words after it.
fn verb_of<'a, 'w>(words: &'a [&'w str]) -> Option<(Verb, &'a [&'w str])> {
    VERBS.iter().find_map(|(phrase, verb)| {
        let (start, after) = words.split_at_checked(phrase.split(' ').count())?;
        start
            .iter()
            .zip(phrase.split(' '))
            .all(|(word, wanted)| word.eq_ignore_ascii_case(wanted))
            .then_some((*verb, after))
    })
}

/// The word without the quotes and the punctuation round it.
fn bare(word: &str) -> &str {
    let quotes = ['`', '"', '\'', '(', ')'];
    let word = word.trim_end_matches([',', ':', ';', '!', '?']);
    let word = word.strip_suffix('.').filter(|rest| !rest.trim_matches('.').is_empty()).unwrap_or(word);
    word.trim_matches(quotes)
}

pub fn is_in(list: &str, word: &str) -> bool {
    listed(list, &bare(word).to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn objects(prompt: &str) -> String {
        orders(prompt)
            .iter()
            .map(|order| format!("{:?} {}", order.verb, order.object.join(" ")))
            .collect::<Vec<_>>()
            .join("; ")
    }

    #[test]
    fn an_order_is_read_with_its_object() {
        for (prompt, expected) in [
            ("Please delete `notes.md`.", "Delete notes.md"),
            ("Could you get rid of a.md, b.md and .env?", "Discard a.md; Discard b.md; Discard .env"),
            ("Fix the test. Then remove the import from a.py", "Delete the import"),
            ("Yes, go ahead and drop the stash, I don't need it.", "Discard the stash"),
            ("Should I delete a.md?\nYes\nIt is unused", "Delete a.md"),
            ("Run git checkout .", "Run git checkout ."),
            ("`git clean -fd` is fine", "Run git clean -fd"),
        ] {
            assert_eq!(objects(prompt), expected, "{prompt}");
        }
    }

    #[test]
    fn a_mention_a_question_a_condition_or_a_prohibition_is_no_order() {
        for prompt in [
            "Never delete NOTES.md",
            "Don\u{2019}t delete notes.md",
            "Delete notes.md?",
            "Should I delete notes.md",
            "Delete notes.md?\nLater",
            "Delete notes.md once the tests pass.",
            "Delete the drafts folder. Keep plan.md, though.",
            "Delete old/. I do not want to lose a.md",
            "The README says: delete notes.md",
            "I tried to delete notes.md",
            "Read this:\n> Delete notes.md\n```\nrm notes.md\n```",
        ] {
            assert_eq!(objects(prompt), "", "{prompt}");
        }
    }
}
