//! What one line may cost. Past any of these the rest is `opaque` with the cause `limit`.

/// Bytes of one line.
pub const LINE_BYTES: usize = 1 << 20;
/// Words and operators of one line, with those of the scripts that it runs.
pub const TOKENS: usize = 50_000;
/// Levels of groups, substitutions, function calls, wrappers and scripts.
pub const DEPTH: usize = 40;
/// Levels of `case`. The grammar tries the last branch twice, so each level doubles the work.
pub const CASE_DEPTH: usize = 5;
/// Commands walked, counting each turn of a loop.
pub const COMMANDS: usize = 4096;
pub const EFFECTS: usize = 4096;
/// Bytes of all text that is expanded, copied or scanned.
pub const WORK_BYTES: usize = 16 << 20;
/// What opening a file counts as, in those bytes.
pub const READ_COST: usize = 4096;
/// Words that the braces of one word stand for.
pub const BRACE_WORDS: usize = 1024;
/// Words of one thing which is not understood that are looked up as paths.
pub const MENTIONS: usize = 20_000;
/// Bytes of a script, a patch or other text that is read from the disk to be run or applied.
pub const FILE_BYTES: u64 = 1 << 20;
/// Bytes of `IFS`.
pub const SEPARATORS: usize = 64;

// Past these the answer is less exact, and still covers all that the line could touch.

/// Folder entries that are listed for globs and `find`.
pub const LISTED_ENTRIES: usize = 20_000;
/// Paths of one glob, `find` or list that are spelled out before like ones are grouped.
pub const MATCHES: usize = 512;
/// Members of a numeric range that are spelled out. A loop with no more turns is never shortened.
pub const TURNS: usize = 32;
/// Values that a variable may have after branches.
pub const ALTERNATIVES: usize = 4;
/// The same, of values that may be paths.
pub(crate) const PATH_ALTERNATIVES: usize = 16;
/// Bytes of a word that is taken for a path when it is only mentioned.
pub const MENTION_BYTES: usize = 1024;
