//! JSON that is safe to print.

use crate::model::Fatal;

/// Plain ASCII. JSON itself lets DEL, C1 controls and direction marks through, and a terminal obeys them.
pub fn json(value: &impl serde::Serialize) -> Result<String, Fatal> {
    let json = serde_json::to_string_pretty(value).map_err(Fatal::cannot("make JSON"))?;
    let mut ascii = String::with_capacity(json.len() + 1);
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    Ok(ascii + "\n")
}
