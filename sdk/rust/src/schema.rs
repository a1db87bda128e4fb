//! From serde types to JSON Schemas, and from JSON to those types.

use crate::{Result, Value, json};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::ops::Deref;
use std::path::{Path, PathBuf};

/// The config of a plugin that takes none.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct NoConfig {}

/// A path in an input or a config. Unlike a `PathBuf` it is marked `"format": "path"`, so the host
/// makes it absolute and guards can check it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FilePath(pub PathBuf);

impl Deref for FilePath {
    type Target = Path;
    fn deref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for FilePath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl JsonSchema for FilePath {
    fn schema_name() -> Cow<'static, str> {
        "FilePath".into()
    }
    fn inline_schema() -> bool {
        true
    }
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "path"})
    }
}

pub(crate) fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| {
            settings.meta_schema = None;
            settings.inline_subschemas = true; // Small models do not follow a `$ref`.
        })
        .with_transform(forbid_unknown_fields);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

/// Without this, serde would skip a misspelt field and use the default. An object whose subschemas
/// add fields, as for a flattened enum, is left open, and so are those subschemas.
fn forbid_unknown_fields(schema: &mut Schema) {
    let has = |keyword: &str| schema.get(keyword).is_some();
    if has("allOf") || (has("type") && (has("oneOf") || has("anyOf"))) {
        return;
    }
    if has("properties") && !has("additionalProperties") {
        schema.insert("additionalProperties".into(), json!(false));
    }
    schemars::transform::transform_subschemas(&mut forbid_unknown_fields, schema);
}

/// An error names the field.
pub(crate) fn parse<T: DeserializeOwned>(value: &Value) -> Result<T> {
    let mut value = value.clone();
    whole_floats_to_integers(&mut value);
    Ok(serde_path_to_error::deserialize(value)?)
}

/// JSON Schema takes 1.0 for an integer, and serde does not.
fn whole_floats_to_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(whole_floats_to_integers),
        Value::Object(fields) => fields.values_mut().for_each(whole_floats_to_integers),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < 9e18) {
                *value = json!(whole as i64);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Deserialize, JsonSchema)]
    struct Step {
        retries: u8,
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    struct Job {
        /// Where to write.
        file: Option<FilePath>,
        #[serde(default)]
        steps: Vec<Step>,
    }

    #[test]
    fn a_schema_marks_paths_and_forbids_unknown_fields() {
        let schema = schema_of::<Job>();
        assert_eq!(schema["properties"]["file"]["format"], "path");
        assert_eq!(schema["properties"]["file"]["description"], "Where to write.");
        assert_eq!(schema["additionalProperties"], false);
        assert_eq!(schema["properties"]["steps"]["items"]["additionalProperties"], false);
    }

    #[test]
    fn a_whole_float_is_an_integer() {
        let job: Job = parse(&json!({"steps": [{"retries": 2.0}]})).unwrap();
        assert_eq!((job.file, job.steps[0].retries), (None, 2));
    }

    #[test]
    fn an_error_names_the_field() {
        let error = parse::<Job>(&json!({"steps": [{"retries": 300}]})).unwrap_err();
        assert!(error.to_string().starts_with("steps[0].retries: "), "{error}");
    }
}
