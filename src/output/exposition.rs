//! Prometheus's text format.

use std::fmt::Display;

use crate::model::Printable;

/// The labels, and the value.
type Sample = (Vec<String>, f64);

/// Nothing, if there are no samples.
pub(super) fn family(name: &str, help: &str, samples: impl IntoIterator<Item = Sample>) -> String {
    let line = |(labels, value): Sample| match labels.as_slice() {
        [] => format!("nodedescd_{name} {value}\n"),
        labels => format!("nodedescd_{name}{{{}}} {value}\n", labels.join(",")),
    };
    let lines: String = samples.into_iter().map(line).collect();
    if lines.is_empty() {
        return lines;
    }
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    format!("# HELP nodedescd_{name} {help}\n# TYPE nodedescd_{name} {kind}\n{lines}")
}

/// The value is what a terminal would be shown. To Prometheus, an empty one is no label.
pub(super) fn label(name: &str, value: Option<impl Display>) -> String {
    let text = Printable(&value.map(|value| value.to_string()).unwrap_or_default()).to_string();
    format!("{name}=\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
