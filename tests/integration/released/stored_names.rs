//! Checks that each field of a sample is still stored. Many have defaults, so that one which has been renamed is lost
//! without an error, and many are private, so that no other test can read them.

use std::collections::BTreeSet;

use impetus_core::simulation::archive::{self, Kind};
use ron::Value;

/// Their values say which build wrote the sample.
const LEFT_OUT: [&str; 2] = ["release", "kinds"];

/// Adds the path of each field, variant and text.
fn add_names(value: &Value, path: &str, names: &mut BTreeSet<String>) {
    let mut add_below = |name: &str, value: &Value| {
        let path = format!("{path}/{name}");
        if !LEFT_OUT.contains(&name) {
            add_names(value, &path, names);
        }
        names.insert(path);
    };
    match value {
        Value::String(name) => add_below(name, &Value::Unit),
        Value::Seq(items) => match &items[..] {
            [Value::String(name), component @ Value::Bytes(_)] => add_below(name, component),
            _ => items.iter().for_each(|it| add_names(it, path, names)),
        },
        Value::Map(fields) => {
            for (key, value) in fields.iter() {
                match key {
                    Value::String(name) => add_below(name, value),
                    _ => add_below("*", value),
                }
            }
        }
        Value::Bytes(bytes) => {
            let kinds = [Kind::Snapshot, Kind::Recording];
            if let Some(kind) = kinds.into_iter().find(|it| it.begins(bytes)) {
                add_names(&archive::decode(kind, bytes).unwrap().1, path, names);
            }
        }
        _ => {}
    }
}

/// `again` is what today's code stores after it has opened `sample`. A format that renames a field on purpose must
/// list it here.
#[track_caller]
pub fn assert_none_lost(sample: Vec<u8>, again: Vec<u8>) {
    let [old, new] = [sample, again].map(|bytes| {
        let mut names = BTreeSet::new();
        add_names(&Value::Bytes(bytes), "", &mut names);
        names
    });
    assert!(old.len() > 100);
    let lost = Vec::from_iter(old.difference(&new));
    assert!(lost.is_empty(), "no longer stored: {lost:#?}");
}
