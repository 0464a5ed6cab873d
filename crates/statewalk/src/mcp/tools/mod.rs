//! The tools. Each is a struct of its arguments, whose doc comments are all that an agent reads of it.
//!
//! No argument is a command, a host to allow or a place to write. [`Workspace`] checks each target and each path.

mod findings;
mod questions;
mod suites;

use rmcp::model::{JsonObject, Tool as ToolDefinition, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use statewalk::{Context, Result};
use statewalk_diagnostic::did_you_mean;

use super::answer::Answer;
use super::workspace::Workspace;

const USUAL_TOKENS: usize = 1950;
const LEAST_TOKENS: usize = 500;
const MOST_SECONDS: u64 = 86_400;

trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    /// Whether it only ever reads a stored run.
    const IS_READ_ONLY: bool = false;

    fn run(self, workspace: &Workspace, context: &Context) -> Result<Answer>;
}

type ToolWork = Box<dyn FnOnce(&Workspace, &Context) -> Result<Answer> + Send>;

pub struct ListedTool {
    pub definition: ToolDefinition,
    is_read_only: bool,
    parse: fn(JsonObject) -> Result<ToolWork, String>,
}

/// A call whose arguments are sound.
pub struct ToolCall {
    pub uses_app: bool,
    pub max_tokens: usize,
    work: ToolWork,
}

pub fn all() -> Vec<ListedTool> {
    vec![
        ListedTool::of::<findings::Explore>(),
        ListedTool::of::<findings::ListFindings>(),
        ListedTool::of::<findings::GetFinding>(),
        ListedTool::of::<findings::Replay>(),
        ListedTool::of::<questions::PathToScreen>(),
        ListedTool::of::<questions::CheckProperty>(),
        ListedTool::of::<suites::MakeSuite>(),
        ListedTool::of::<suites::RunSuite>(),
    ]
}

pub fn named(name: &str) -> Result<ListedTool, String> {
    let (mut found, others): (Vec<_>, Vec<_>) =
        all().into_iter().partition(|tool| tool.definition.name == name);
    let names = others.iter().map(|tool| &*tool.definition.name);
    found.pop().ok_or_else(|| format!("no tool is named `{name}`{}", did_you_mean(name, names, '`')))
}

impl ListedTool {
    fn of<T: Tool>() -> Self {
        let mut schema = input_schema::<T>();
        let description = schema.remove("description").and_then(|text| text.as_str().map(str::to_owned));
        let hints = ToolAnnotations::new().read_only(T::IS_READ_ONLY).open_world(false);
        let definition =
            ToolDefinition::new(T::NAME, description.unwrap_or_default(), schema).annotate(hints);
        let parse = |arguments| {
            let tool: T = serde_path_to_error::deserialize(Value::Object(arguments))
                .map_err(|error| error.to_string())?;
            Ok(Box::new(|workspace: &Workspace, context: &Context| tool.run(workspace, context)) as ToolWork)
        };
        Self { definition, is_read_only: T::IS_READ_ONLY, parse }
    }

    pub fn parse(&self, mut arguments: JsonObject) -> Result<ToolCall, String> {
        let bad = |cause: String| format!("bad arguments for {}: {cause}", self.definition.name);
        // Some models write null for an argument that they leave out.
        arguments.retain(|_, value| !value.is_null());
        let max_tokens = match arguments.remove("max_tokens").map(|given| given.as_u64()) {
            None => USUAL_TOKENS,
            Some(Some(tokens)) if tokens >= LEAST_TOKENS as u64 => tokens as usize,
            Some(_) => return Err(bad(format!("max_tokens: give a whole number from {LEAST_TOKENS} on"))),
        };
        Ok(ToolCall { uses_app: !self.is_read_only, max_tokens, work: (self.parse)(arguments).map_err(bad)? })
    }
}

impl ToolCall {
    pub fn run(self, workspace: &Workspace, context: &Context) -> Result<Answer> {
        (self.work)(workspace, context)
    }
}

/// Some clients refuse a reference, a list of types or a format of their own, and each of those costs tokens.
fn input_schema<T: JsonSchema>() -> JsonObject {
    let plain = RecursiveTransform(|schema: &mut Schema| {
        for key in ["title", "format", "default"] {
            schema.remove(key);
        }
        if let Some(kind) = schema.get("type").and_then(|kinds| kinds.get(0)).cloned() {
            schema.insert("type".to_owned(), kind);
        }
        if let Some(text) = schema.get("description").and_then(Value::as_str) {
            schema.insert("description".to_owned(), text.replace('\n', " ").into());
        }
    });
    let settings =
        SchemaSettings::draft2020_12().with(|own| (own.inline_subschemas, own.meta_schema) = (true, None));
    let mut schema = settings.with_transform(plain).into_generator().into_root_schema_for::<T>();
    let mut schema = std::mem::take(schema.ensure_object());
    schema["properties"]["max_tokens"] =
        json!({ "type": "integer", "description": "Limit of the answer; default 2000" });
    schema
}

/// How long a job may take. The defaults end within the minute that clients usually wait.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "u64")]
#[schemars(with = "u64")]
struct Seconds(std::time::Duration);

impl TryFrom<u64> for Seconds {
    type Error = String;

    fn try_from(seconds: u64) -> Result<Self, String> {
        let time =
            (1..=MOST_SECONDS).contains(&seconds).then(|| Self(std::time::Duration::from_secs(seconds)));
        time.ok_or_else(|| format!("give a number of seconds from 1 to {MOST_SECONDS}"))
    }
}
