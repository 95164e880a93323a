//! One offline web page. Users' text reaches it only as JSON, which the scripts show as text.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use sheepdog_env::io::Output;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = concat!(
    include_str!("dom.js"),
    include_str!("field.js"),
    include_str!("minds.js"),
    include_str!("key.js"),
    include_str!("replay.js"),
    include_str!("chart.js"),
    include_str!("tournament.js"),
    include_str!("report.js"),
);

/// Writes a page that shows `data.replays`, after its `comparison`, `variation` or `tournament`.
pub fn write(file: &Path, kind: Output, data: &Value) -> Result<()> {
    // With no `<` in it, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    let page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>sheepdog</title>\n<style>\n{STYLE}</style>\n<main></main>\n\
         <script id=\"data\" type=\"application/json\">{data}</script>\n\
         <script>\n\"use strict\";\n{SCRIPT}</script>\n</html>\n"
    );
    kind.write(file, page.as_bytes())
}
