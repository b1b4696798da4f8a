//! Finds the line and column of a value from the fields and indices that lead to it.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::fault::Key;

/// RON's own limit on nesting is too low for the deepest compounds that a collider may have.
pub fn options() -> ron::Options {
    ron::Options::default().with_recursion_limit(256)
}

/// The line and column where the value starts. If the text omits it, those of the nearest enclosing value.
pub fn locate(text: &str, keys: &[Key]) -> (usize, usize) {
    let search = |depth| options().from_str_seed(text, Search(&keys[..depth])).err();
    let found = (0..=keys.len()).rev().find_map(search);
    found.map_or((1, 1), |stop| (stop.span.end.line, stop.span.end.col))
}

/// Skips through the text and fails on reaching the value: RON gives positions only with errors.
struct Search<'a>(&'a [Key]);

impl<'de> DeserializeSeed<'de> for Search<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.0.is_empty() {
            return Err(D::Error::custom("found"));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a struct or a list")
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if let [Key::Index(index), rest @ ..] = self.0 {
            for _ in 0..*index {
                items.next_element::<IgnoredAny>()?;
            }
            items.next_element_seed(Search(rest))?;
        }
        IgnoredAny.visit_seq(items).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<&str>()? {
            match self.0 {
                [Key::Field(field), rest @ ..] if *field == name => {
                    fields.next_value_seed(Search(rest))?;
                }
                _ => drop(fields.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}
