//! Enums whose members have a fixed word in the contract, the config or the log.

/// Defines an enum that is written, parsed and serialised as its words, and ordered as declared.
macro_rules! vocabulary {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$inner:meta])* $member:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$inner])* #[serde(rename = $word)] $member,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$member,)+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$member => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word {
                    $($word => Ok(Self::$member),)+
                    _ => Err(format!("`{word}` is not one of {}", [$($word,)+].join(", "))),
                }
            }
        }
    };
}

pub(crate) use vocabulary;
