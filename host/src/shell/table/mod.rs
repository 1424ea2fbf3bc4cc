//! The language in which `programs` describes a program, and its interpreter.

mod args;
mod ignore_files;
mod interpret;
mod reading;
mod run;
mod taught;

pub use args::Flag;
pub use interpret::{run, run_builtin, table_name};
pub use reading::{OptionUse, option_use};
pub use run::Run;

/// What an operand, or the value of an option, is to the program.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Text, or a path of which only the name and the metadata are used.
    Text,
    Read,
    /// Read, with everything below it.
    Search,
    Write,
    Append,
    /// Read and written back. For a folder, the files below it that the program works on.
    Edit,
    /// A folder in which the program makes new files.
    CreateIn,
    Delete,
    /// Deleted, with everything below it.
    DeleteTree,
    Chmod,
    /// A test file or a script. What follows `::` names a test in it.
    Execute,
    /// A file that holds a key.
    Credential,
    /// A password or a token, which is no part of what is sent.
    Password,
    Url,
    Package,
    /// The folder that the program works in.
    Folder,
    /// Text that a shell runs.
    Script,
    /// This operand and all that follow are a command, of which the program is a wrapper.
    Command,
}

/// What a program does besides what its arguments' roles say.
#[derive(Clone, Copy)]
pub enum Act {
    /// Asks this service.
    Query(&'static str),
    /// Sends its arguments and what it has read to this service.
    Post(&'static str),
    /// Uploads its operands, or else the working folder, to this registry.
    Publish(&'static str),
    /// Destroys a resource of this type.
    Destroy(&'static str),
    /// Runs what this file of the project defines.
    Tasks(&'static str),
    /// Adds its operands to this list of dependencies, or takes them off.
    Declares(&'static str),
    /// Its effects are not known.
    Unknown,
    /// Too irregular for a table.
    Custom(fn(&mut Run)),
}

/// One program or subcommand. Each list of names or options is separated by spaces.
#[derive(Clone, Copy)]
pub struct Program {
    pub names: &'static str,
    valued: &'static str,
    switches: Option<&'static str>,
    help: &'static str,
    unknown_with: &'static str,
    joined: &'static str,
    paired: &'static str,
    options: &'static [(&'static str, Role)],
    operands: &'static [Role],
    variants: &'static [(&'static str, &'static [Role])],
    implied: &'static str,
    files: &'static str,
    dry: &'static str,
    only_with: &'static str,
    abbreviations: Option<&'static str>,
    pub verbs: &'static [Program],
    act: Option<Act>,
    single_dash: bool,
    options_first: bool,
    options_after_subcommand: bool,
    silent: bool,
}

/// A program that changes nothing that lasts, until more is said of it.
pub const fn program(names: &'static str) -> Program {
    Program {
        names,
        valued: "",
        switches: None,
        help: "",
        unknown_with: "",
        joined: "",
        paired: "",
        options: &[],
        operands: &[],
        variants: &[],
        implied: "",
        files: "",
        dry: "",
        only_with: "",
        abbreviations: None,
        verbs: &[],
        act: None,
        single_dash: false,
        options_first: false,
        options_after_subcommand: false,
        silent: false,
    }
}

/// A program that takes any prefix of a long option, as GNU tools and git do.
pub const fn gnu(names: &'static str) -> Program {
    program(names).exact_options("")
}

impl Program {
    pub const fn named(self, names: &'static str) -> Self {
        Self { names, ..self }
    }

    /// Options that take a value which is only text.
    pub const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    /// Options that take no value. With this list, an option that no list has is read both with and without one.
    /// Give it to an entry for which the position of an operand decides what is lost or sent.
    pub const fn switches(self, switches: &'static str) -> Self {
        Self { switches: Some(switches), ..self }
    }

    /// Options that print help wherever they stand, as `--help` then does too. A subcommand's list replaces this one.
    pub const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// Options with which it does more than the entry says.
    pub const fn unknown_with(self, unknown_with: &'static str) -> Self {
        Self { unknown_with, ..self }
    }

    /// Short options whose value is optional, and so must be joined to them, as in `-i.bak`.
    pub const fn joined(self, joined: &'static str) -> Self {
        Self { joined, ..self }
    }

    /// Options that take a name and then a value.
    pub const fn paired(self, paired: &'static str) -> Self {
        Self { paired, ..self }
    }

    /// Options whose value has a role.
    pub const fn options(self, options: &'static [(&'static str, Role)]) -> Self {
        Self { options, ..self }
    }

    /// The role of each operand. The last role goes for the rest.
    pub const fn operands(self, operands: &'static [Role]) -> Self {
        Self { operands, ..self }
    }

    /// Options that give the operands other roles. The first that is present counts.
    pub const fn operands_if(self, variants: &'static [(&'static str, &'static [Role])]) -> Self {
        Self { variants, ..self }
    }

    /// The last operand, if it is left out.
    pub const fn implied(self, implied: &'static str) -> Self {
        Self { implied, ..self }
    }

    /// Globs for the names of the files that it edits in a folder.
    pub const fn files(self, files: &'static str) -> Self {
        Self { files, ..self }
    }

    /// Options with which it changes and sends nothing.
    pub const fn dry(self, dry: &'static str) -> Self {
        Self { dry, ..self }
    }

    /// Options without one of which it changes and sends nothing.
    pub const fn only_with(self, only_with: &'static str) -> Self {
        Self { only_with, ..self }
    }

    /// Long options that are complete, although another option starts with them.
    pub const fn exact_options(self, exact: &'static str) -> Self {
        Self { abbreviations: Some(exact), ..self }
    }

    /// Subcommands. With any other, the program is unknown unless it has operands or an act of its own.
    pub const fn verbs(self, verbs: &'static [Program]) -> Self {
        Self { verbs, ..self }
    }

    pub const fn act(self, act: Act) -> Self {
        Self { act: Some(act), ..self }
    }

    pub const fn custom(self, handler: fn(&mut Run)) -> Self {
        self.act(Act::Custom(handler))
    }

    /// Its options are words after one dash or two, as in `go test -run`. They are listed with one.
    pub const fn single_dash(self) -> Self {
        Self { single_dash: true, ..self }
    }

    /// Its options end at the first operand.
    pub const fn options_first(self) -> Self {
        Self { options_first: true, ..self }
    }

    /// Its options may also follow a subcommand.
    pub const fn options_after_subcommand(self) -> Self {
        Self { options_after_subcommand: true, ..self }
    }

    /// It prints nothing.
    pub const fn silent(self) -> Self {
        Self { silent: true, ..self }
    }
}
