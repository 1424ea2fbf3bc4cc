//! `hookrein hook`. Its command line is read apart from the others', since clap's exit status would block the call.

use std::ffi::OsString;

use clap::Parser;

use crate::client::{self, Client, DEFAULT};
use crate::hook;

#[derive(Parser)]
#[command(name = "hookrein hook", about = "Answer one payload on stdin; this is what a client runs")]
pub struct Args {
    /// The client whose payload it is
    #[arg(long, value_parser = super::client_parser(), default_value = DEFAULT.name())]
    client: &'static dyn Client,
}

impl Args {
    pub fn run(self) -> ! {
        hook::run(self.client, None)
    }
}

/// `words` start with `hook`.
pub fn main(words: &[OsString]) -> ! {
    let name = |word: &OsString| client::by_name(word.to_str()?.trim_start_matches("--client="));
    let client = words.iter().find_map(name);
    match (words, client) {
        // What `install` writes needs no parser, which takes time to set up.
        ([_], _) => hook::run(DEFAULT, None),
        ([_, flag, _], Some(client)) if flag == "--client" => hook::run(client, None),
        _ => {}
    }
    match Args::try_parse_from(words) {
        Ok(args) => args.run(),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            let complaint = error.to_string();
            let complaint = complaint.lines().next().unwrap_or_default().trim_start_matches("error: ");
            hook::run(client.unwrap_or(DEFAULT), Some(format!("the hook's command line is wrong: {complaint}")))
        }
    }
}
