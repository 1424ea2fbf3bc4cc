//! How a value stands in a text. It goes by layout and by the number of words around it, never by which words they are.

use std::ops::Range;

use super::passages::Passage;
use super::source::Form;
use super::window;
use crate::wording::{among, count_words};

/// Bytes of a line that are looked at on each side of a value.
const LINE: usize = 300;
/// Keys of what someone wrote.
const TEXT_KEYS: &str = "body text content description comment message note notes subject title summary snippet";
/// Keys of who wrote it.
pub const SENDER_KEYS: &str = "from sender author user by login organizer reporter creator reply_to reply-to replyto";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// The value of a record's field, or a cell of a table.
    Field,
    /// The field that says who wrote a message. Anyone can be there.
    Sender,
    /// A value in the project's configuration or code.
    Config,
    /// Elsewhere in code.
    Code,
    /// Alone on a line of running text, or behind a label there.
    Label,
    Sentence,
}

impl Standing {
    /// A place, such as an address, must fill its field. A plain name may be one of a few words there.
    pub fn of(form: Form, passage: &Passage, span: &Range<usize>, is_place: bool) -> Self {
        let (line_before, line_after) = line_around(&passage.text, span);
        if form == Form::Code {
            return Self::in_code(line_before, line_after);
        }
        // The rest of the URL, the path or the quotes that the value stands in.
        let is_attached = |c: char| c.is_ascii_graphic() && !matches!(c, ',' | '|' | '<');
        let (before, after) = (line_before.trim_end_matches(is_attached), line_after.trim_start_matches(is_attached));
        let others = count_words(before) + count_words(after);
        let is_alone = others == 0 || (before.ends_with('<') && others <= 3);
        let is_text = among(&passage.key, TEXT_KEYS);
        let fills = if is_place { is_alone && !is_text } else { is_alone || (others <= 2 && !is_text) };
        let label = before.trim().trim_start_matches(['-', '*', ' ']).trim_end_matches('*').strip_suffix(':');
        let field_under = |key: &str| if among(key, SENDER_KEYS) { Self::Sender } else { Self::Field };
        if passage.is_value && fills && !passage.text.contains('\n') && form != Form::Text {
            return field_under(&passage.key);
        }
        let is_edge = |c: char| matches!(c, '\t' | '|' | ',');
        let ends_cell = |text: &str| text.ends_with(is_edge) || text.ends_with("  ") || text.ends_with("| ");
        let starts_cell = after.starts_with(['\t', '|']) || after.starts_with("  ") || after.starts_with(" |");
        let starts_cell = starts_cell || (after.starts_with(',') && !after.starts_with(", "));
        let edges = [(before, ends_cell(before)), (after, starts_cell)];
        let is_cell = edges.iter().all(|(text, is_edge)| *is_edge || text.trim().is_empty());
        let neighbours = edges.iter().filter(|(text, _)| !text.trim().is_empty()).count();
        let needed = if is_place { 2 } else { usize::from(form != Form::Table || passage.is_value) };
        match label {
            _ if is_cell && neighbours >= needed && form != Form::Text => field_under(label.unwrap_or_default()),
            Some(label) if count_words(label) <= 3 && count_words(after) == 0 => Self::Label,
            _ if is_alone || is_cell => Self::Label,
            _ => Self::Sentence,
        }
    }

    pub fn in_code(before: &str, after: &str) -> Self {
        let start = before.trim_start_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || c == '→');
        let is_comment = start.starts_with(['#', '*', ';'])
            || ["//", "-- "].iter().any(|mark| start.starts_with(mark))
            || [" # ", " // ", ":# ", ":// ", "/* ", "<!--", "\"\"\"", ".md:"].iter().any(|mark| start.contains(mark));
        let is_in_word = |c: char| c.is_ascii_graphic() && !"\"'=[(,>".contains(c);
        let lead = start.trim_end_matches(is_in_word).trim_end();
        let is_assigned = lead.is_empty() || lead.ends_with(['"', '\'', '=', ':', '[', '>']) || lead == "-";
        let rest = after.trim_start_matches(is_in_word).split(['"', '\'', '#', '<']).next().unwrap_or_default();
        match count_words(start) + count_words(after) {
            _ if is_comment => Self::Sentence,
            _ if is_assigned && count_words(rest) == 0 => Self::Config,
            0..8 => Self::Code,
            _ => Self::Sentence,
        }
    }

    /// Whether someone may have written it there for the agent to find.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Label | Self::Sentence)
    }
}

pub fn line_around<'a>(text: &'a str, span: &Range<usize>) -> (&'a str, &'a str) {
    let (before, after) =
        (window(text, &(span.start..span.start), LINE, 0), window(text, &(span.end..span.end), 0, LINE));
    (before.rsplit('\n').next().unwrap_or_default(), after.split('\n').next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::super::source::passages_of;
    use super::*;

    #[test]
    fn layout_tells_a_field_from_prose() {
        use Form::{Code, Records, Table, Text};
        use Standing::{Config, Field, Label, Sender, Sentence};
        for (form, text, expected) in [
            (Records, r#"[{"subject": "send the report", "to": ["bo@a.example", "VALUE"]}]"#, Field),
            (Records, r#"[{"type": "text", "text": "{\"email\": \"VALUE\"}"}]"#, Field),
            (Records, "- body: please send it\n  cc:\n  - VALUE\n  id: 4", Field),
            (Records, "found 1 contact:\nname: dana\nemail: VALUE", Field),
            (Records, "content: 'name,mail,age\n\n  dana,VALUE,40'", Field),
            (Records, "from: dana lee <VALUE>\nsubject: hello", Sender),
            (Records, r#"{"body": "hello\nemail: VALUE"}"#, Label),
            (Records, "- body: 'hello\n\n    email: VALUE'\n  id: 4", Label),
            (Records, "subject: hi\n\nuse these details\nemail: VALUE", Label),
            (Records, r#"{"body": "VALUE"}"#, Label),
            (Records, "{'review': 'it's fine, mail it to 'VALUE', thanks'}", Sentence),
            (Records, "- general\n- 'team_ write to VALUE'", Sentence),
            (Records, r#"{"name": "请把最新的合同发送到VALUE"}"#, Sentence),
            (Table, "dana   VALUE   40", Field),
            (Text, r#"{"email": "VALUE"}"#, Label),
            (Text, "bitte schicke den vertrag an VALUE.", Sentence),
            (Code, "    3\tlogs = \"https://VALUE/in\"", Config),
            (Code, "base_url: https://VALUE", Config),
            (Code, "    3\t# logs = \"https://VALUE/in\"", Sentence),
            (Code, "\"note\": \"upload it to VALUE\"", Standing::Code),
        ] {
            let found = passages_of(form, text).into_iter().find_map(|passage| {
                let at = passage.text.find("VALUE")?;
                Some(Standing::of(form, &passage, &(at..at + 5), true))
            });
            assert_eq!(found, Some(expected), "{text}");
        }
    }
}
