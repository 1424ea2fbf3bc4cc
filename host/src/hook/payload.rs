//! Reads the payload from stdin, within a size limit, even if stdin is never closed.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::time::Duration;
use std::{fmt, mem};

use anyhow::{Context, Result, ensure};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::base::platform;

/// Bytes. No model writes a tenth of this in one call.
pub const PAYLOAD_LIMIT: usize = 16 << 20;

/// Bytes read and dropped past the limit, so that the client's write does not fail.
const DRAIN_LIMIT: u64 = 1 << 30;

/// Bytes in a field that is kept from an oversized payload.
const SMALL_FIELD: usize = 8 << 10;

/// How long stdin may be idle before what has come is tried as the whole payload.
const PAUSE: Duration = Duration::from_millis(200);

pub enum Payload {
    Whole(String),
    Oversized {
        /// A JSON object of the small fields within the limit, which tell what event it was.
        small_fields: String,
    },
}

pub fn read() -> Result<Payload> {
    let mut bytes = Vec::new();
    while bytes.len() <= PAYLOAD_LIMIT {
        bytes.reserve(8 << 10);
        if platform::read_stdin(&mut bytes)? == 0 {
            break;
        }
        let may_be_whole = bytes.trim_ascii_end().ends_with(b"}") && platform::stdin_may_be_idle(PAUSE);
        if may_be_whole && serde_json::from_slice::<IgnoredAny>(&bytes).is_ok() {
            break;
        }
    }
    if bytes.len() > PAYLOAD_LIMIT {
        let small_fields = small_fields(&mem::take(&mut bytes));
        io::copy(&mut io::stdin().take(DRAIN_LIMIT), &mut io::sink())?;
        return Ok(Payload::Oversized { small_fields });
    }
    ensure!(!bytes.is_empty(), "it is empty");
    Ok(Payload::Whole(String::from_utf8(bytes).context("it is not UTF-8")?))
}

fn small_fields(opening: &[u8]) -> String {
    let mut fields = BTreeMap::new();
    // The text is cut off, so this ends in an error; the fields before it are in hand by then.
    let _ = serde_json::Deserializer::from_slice(opening).deserialize_map(SmallFields(&mut fields));
    serde_json::to_string(&fields).unwrap_or_default()
}

struct SmallFields<'a, 'text>(&'a mut BTreeMap<String, &'text RawValue>);

impl<'text> Visitor<'text> for SmallFields<'_, 'text> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'text>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some((key, value)) = object.next_entry::<String, &RawValue>()? {
            if value.get().len() <= SMALL_FIELD {
                self.0.insert(key, value);
            }
        }
        Ok(())
    }
}
