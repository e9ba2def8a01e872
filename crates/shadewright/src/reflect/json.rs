//! Reflection as JSON. docs/reflection.schema.json is its schema.

use super::Reflection;

impl Reflection {
    /// The reflection as JSON, with a final line end. It can be read back with `serde_json`.
    pub fn to_json(&self) -> String {
        let text = serde_json::to_string_pretty(self).expect("every key is a string");
        // JSON lets DEL and the C1 controls stand as they are, but a terminal would obey them.
        let mut safe = String::with_capacity(text.len() + 1);
        for c in text.chars().chain(['\n']) {
            if c.is_control() && c != '\n' { safe += &format!("\\u{:04x}", c as u32) } else { safe.push(c) }
        }
        safe
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_schema_is_that_of_the_types() {
        let schema = schemars::generate::SchemaSettings::draft2020_12().for_serialize().into_generator();
        let text = serde_json::to_string_pretty(&schema.into_root_schema_for::<super::Reflection>()).unwrap();
        expect_test::expect_file!["../../../../docs/reflection.schema.json"].assert_eq(&(text + "\n"));
    }
}
