//! Small questions about what users write, which every format answers alike.

/// `number` as an integer, so that `5.0` and `1e6` count as whole.
pub fn whole<T: TryFrom<i128>>(number: f64) -> Option<T> {
    (number.fract() == 0.0).then(|| T::try_from(number as i128).ok())?
}

/// The one of `known` whose name is most like a misspelt `name`.
pub fn nearest<T>(
    name: &str,
    known: impl IntoIterator<Item = T>,
    name_of: impl Fn(&T) -> &str,
) -> Option<T> {
    let name = name.chars().take(64).collect::<String>().to_lowercase();
    let likeness = |each: &T| strsim::jaro_winkler(name_of(each), &name);
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Somebody's lines of text, without anything that could steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "?")
}

/// A short name for some bytes. It starts with a letter, or a spreadsheet could take it for a number.
pub fn fingerprint(bytes: &[u8]) -> String {
    format!("h{:08x}", crc32fast::hash(bytes))
}
