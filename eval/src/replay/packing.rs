//! The compact form of a recording, without which a long game would make a page too large to open.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Serialize, Serializer};

/// Each number's change since the frame before, as a zigzag varint. A 0 is followed by how many
/// numbers in a row did not change, since most sheep stand still.
pub fn packed<S: Serializer>(frames: &[Vec<i16>], serializer: S) -> Result<S::Ok, S::Error> {
    let zeros = vec![0; frames.first().map_or(0, Vec::len)];
    let pairs = std::iter::once(&zeros).chain(frames).zip(frames);
    let mut changes = pairs
        .flat_map(|(before, after)| {
            before.iter().zip(after).map(|(&old, &new)| i32::from(new) - i32::from(old))
        })
        .peekable();
    let mut bytes = Vec::new();
    while let Some(change) = changes.next() {
        push_varint(&mut bytes, (change << 1 ^ change >> 31) as usize);
        if change == 0 {
            push_varint(&mut bytes, 1 + std::iter::from_fn(|| changes.next_if_eq(&0)).count());
        }
    }
    (frames.len(), BASE64_STANDARD.encode(bytes)).serialize(serializer)
}

fn push_varint(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
