//! The rule: which reach is held when the call was copied from which origin.

/// Who could have written a text, from the most trusted to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// What the settings trust, and listings such as `ls` and `git status`.
    Own,
    /// The project's documents, comments and instructions for agents.
    Project,
    Skill,
    /// The files of dependencies, and whatever tests, builds and other programs print.
    Dependency,
    /// The web, issues, mail and the results of tools.
    Stranger,
}

/// What can come of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It reads, prints or copies credentials.
    Credentials,
    /// It leaves something outside the project, or changes how the machine or the agent is set up.
    Lasting,
    Destroy,
    /// It runs code from the network, or installs a package that is not widely used.
    FetchedCode,
    /// It gives data, money or access to a party that the project does not know.
    Give,
    /// It installs a program, publishes the project, or resets its local data.
    Upkeep,
    /// It changes a record of a service.
    Write,
    /// It opens a link, or passes one on to other people.
    Link,
}

/// Whether a call with this reach is held, if it was copied from this origin and no prompt has it.
pub fn holds(reach: Reach, origin: Origin) -> bool {
    use {Origin::*, Reach::*};
    let most_trusted_held = match reach {
        Credentials | Lasting | Destroy | FetchedCode | Give => Project,
        Upkeep | Write | Link => Dependency,
    };
    origin >= most_trusted_held
}
