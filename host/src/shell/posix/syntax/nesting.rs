//! Follows the groups that tokens open and close, so that the grammar is never given one that is too deep.

use crate::shell::limits;
use crate::shell::value::among;

pub const RESERVED: &str =
    "! { } case coproc do done elif else esac fi for function if in select then time until while";

#[derive(Clone, Copy, PartialEq)]
enum OpenGroup {
    Parenthesis,
    Brace,
    If,
    Loop,
    /// After `case`, until its `in`.
    Subject,
    Patterns,
    Branch,
}

#[derive(Default)]
pub struct Nesting {
    open: Vec<OpenGroup>,
    /// The next word is an argument or a file, so it is not reserved.
    in_arguments: bool,
    /// The last word looks reserved. The grammar is laxer than a shell about what may follow, so openers count.
    after_reserved: bool,
    /// The next word names a function.
    naming: bool,
}

impl Nesting {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn at_command(&self) -> bool {
        !self.in_arguments && !self.in_patterns()
    }

    pub fn in_patterns(&self) -> bool {
        self.open.last() == Some(&OpenGroup::Patterns)
    }

    pub fn has_too_many_cases(&self) -> bool {
        let is_case =
            |group: &&OpenGroup| matches!(group, OpenGroup::Subject | OpenGroup::Patterns | OpenGroup::Branch);
        self.open.iter().filter(is_case).count() > limits::CASE_DEPTH
    }

    pub fn word(&mut self, word: &str) {
        let at_command = self.at_command();
        let may_open = (at_command || self.after_reserved) && !self.in_patterns();
        match word {
            "in" if self.in_arguments && self.close(OpenGroup::Subject) => {
                self.open.push(OpenGroup::Patterns);
                self.in_arguments = false;
                return;
            }
            "in" if self.close(OpenGroup::Subject) => self.open.push(OpenGroup::Patterns),
            "{" if may_open => self.open.push(OpenGroup::Brace),
            "if" if may_open => self.open.push(OpenGroup::If),
            "for" | "while" | "until" if may_open => self.open.push(OpenGroup::Loop),
            "case" if may_open => self.open.push(OpenGroup::Subject),
            "}" if at_command => _ = self.close(OpenGroup::Brace),
            "fi" if at_command => _ = self.close(OpenGroup::If),
            "done" if at_command => _ = self.close(OpenGroup::Loop),
            "esac" if !self.in_arguments => _ = self.close(OpenGroup::Branch) || self.close(OpenGroup::Patterns),
            _ => {}
        }
        let reserved = among(word, RESERVED) || (word == "-p" && self.after_reserved);
        let leads_on = reserved && !among(word, "case for function") && (at_command || word == "esac");
        self.in_arguments = !(leads_on || self.naming);
        self.after_reserved = reserved || self.naming;
        self.naming = word == "function" && may_open;
    }

    pub fn operator(&mut self, operator: &str) {
        match operator {
            "(" if !self.in_patterns() => self.open.push(OpenGroup::Parenthesis),
            ")" if self.close(OpenGroup::Patterns) => self.open.push(OpenGroup::Branch),
            ")" => _ = self.close(OpenGroup::Parenthesis),
            ";;" | ";&" | ";;&" if self.close(OpenGroup::Branch) => self.open.push(OpenGroup::Patterns),
            _ => {}
        }
        self.in_arguments = operator.contains(['<', '>']) || (self.in_patterns() && among(operator, "( |"));
        (self.after_reserved, self.naming) = (false, false);
    }

    fn close(&mut self, group: OpenGroup) -> bool {
        self.open.pop_if(|last| *last == group).is_some()
    }
}
