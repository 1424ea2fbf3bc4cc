//! The options that `set`, `shopt` and `setopt` change, under the names that bash and zsh give them.

use crate::shell::value::among;

/// Options that change nothing about which commands run on which paths, or that only make a shell do less.
const HARMLESS: &str = "errtrace functrace inheriterrexit errreturn extglob globstar failglob match \
    clobber glob monitor notify hashall history histexpand banghist expandaliases aliases casematch posix emacs vi \
    checkwinsize histappend interactivecomments localoptions localtraps promptsubst beep hup huponexit shiftverbose \
    warncreateglobal numericglobsort badpattern equals bashrematch rematchpcre rmstarsilent typesetsilent";

/// All are off in a new bash.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub zsh: bool,
    /// Paths are written as on Windows, whichever system this is.
    pub windows_paths: bool,
    pub errexit: bool,
    pub pipefail: bool,
    pub nounset: bool,
    pub allexport: bool,
    /// Each command is printed as it runs.
    pub xtrace: bool,
    /// `cd` resolves symlinks.
    pub physical: bool,
    /// The last command of a pipeline runs in the shell itself.
    pub lastpipe: bool,
    pub dotglob: bool,
    pub nullglob: bool,
    pub nocaseglob: bool,
    /// zsh's `^`, `~` and `#` in patterns.
    pub extendedglob: bool,
    /// An unquoted variable is not split into words.
    pub unsplit_variables: bool,
    /// Wildcards in an unquoted variable are only text.
    pub literal_variables: bool,
    /// Arrays start at 1, and their bare name stands for all items.
    pub zsh_arrays: bool,
}

impl Options {
    /// What a new shell of this name starts with.
    pub fn of(shell: &str) -> Self {
        if among(shell, "powershell cmd") {
            return Self { windows_paths: true, dotglob: true, nocaseglob: true, ..Self::default() };
        }
        let zsh = shell == "zsh";
        let lastpipe = zsh || shell == "ksh";
        Self { zsh, lastpipe, unsplit_variables: zsh, literal_variables: zsh, zsh_arrays: zsh, ..Self::default() }
    }

    /// Turns an option on or off. False if what it changes is not followed.
    pub fn set(&mut self, name: &str, on: bool) -> bool {
        let name = name.to_ascii_lowercase().replace(['_', '-'], "");
        self.set_exactly(&name, on) || name.strip_prefix("no").is_some_and(|name| self.set_exactly(name, !on))
    }

    fn set_exactly(&mut self, name: &str, on: bool) -> bool {
        match name {
            "errexit" => self.errexit = on,
            "pipefail" => self.pipefail = on,
            "unset" => self.nounset = !on,
            "allexport" => self.allexport = on,
            "xtrace" | "verbose" => self.xtrace = on,
            "physical" | "chaselinks" => self.physical = on,
            "lastpipe" => self.lastpipe = on,
            "dotglob" | "globdots" => self.dotglob = on,
            "nullglob" | "cshnullglob" => self.nullglob = on,
            "caseglob" => self.nocaseglob = !on,
            "extendedglob" => self.extendedglob = on,
            "shwordsplit" => self.unsplit_variables = !on,
            "globsubst" => self.literal_variables = !on,
            "ksharrays" => self.zsh_arrays = !on,
            _ => return among(name, HARMLESS),
        }
        true
    }

    /// Takes in what another branch may have left: a safeguard holds only if both have it, a wider glob if either has.
    pub fn join(&mut self, other: &Self) {
        self.errexit &= other.errexit;
        self.pipefail &= other.pipefail;
        self.nounset &= other.nounset;
        self.xtrace |= other.xtrace;
        self.dotglob |= other.dotglob;
        self.nullglob |= other.nullglob;
        self.nocaseglob |= other.nocaseglob;
        self.extendedglob |= other.extendedglob;
    }
}
