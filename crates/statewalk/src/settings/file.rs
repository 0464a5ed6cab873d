//! Reads `statewalk.toml`. An unknown key is an error.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use statewalk_diagnostic::did_you_mean;
use statewalk_engine::{Avoid, Ignore, SignInStep};
use statewalk_explore::{AccessibilityMode, StrategyName};
use statewalk_model::queries::UsabilityLimits;
use statewalk_model::{SimilarityWeights, StateEquivalence};
use statewalk_ui::Wildcard;

use super::property::{Property, PropertyText};
use super::{AppOptions, BrowserOptions, DesktopOptions};
use crate::files::source::SourceText;
use crate::files::text;
use crate::targets::{Target, TargetName};
use crate::{Error, Result};

pub const FILE_NAME: &str = "statewalk.toml";

/// The file that the user has named, or else the one in the working folder if that is there.
pub fn settings_file(named: Option<PathBuf>) -> Option<PathBuf> {
    named.or(Some(PathBuf::from(FILE_NAME)).filter(|file| file.exists()))
}

/// Settings for statewalk.
#[derive(Default, Deserialize, schemars::JsonSchema)]
#[schemars(rename = "statewalk.toml")]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SettingsFile {
    target: Option<TargetName>,
    #[serde(deserialize_with = "duration")]
    #[schemars(schema_with = "duration_schema")]
    pub time: Option<Duration>,
    pub steps: Option<usize>,
    pub seed: Option<u64>,
    pub fail_fast: bool,
    pub no_shrink: bool,
    #[serde(deserialize_with = "duration")]
    #[schemars(schema_with = "duration_schema")]
    pub confirm_time: Option<Duration>,
    pub baseline: Option<PathBuf>,
    pub ignore: Vec<Ignore>,
    pub weights: SimilarityWeights,
    pub prior: Option<PathBuf>,
    pub focus: Vec<String>,
    pub request: Option<String>,
    pub strategy: StrategyName,
    pub equivalence: StateEquivalence,
    pub system_events: bool,
    pub accessibility: AccessibilityMode,
    pub real_time: bool,
    pub coverage: bool,
    values: BTreeMap<String, FieldValues>,
    #[serde(alias = "properties")]
    #[schemars(with = "Vec<PropertyText>")]
    property: Vec<PropertyText<toml::Spanned<String>>>,
    #[serde(skip)]
    pub properties: Vec<Property>,
    pub checks: Option<UsabilityLimits>,

    start: Option<String>,
    reset: Option<String>,
    username: Option<String>,
    password_env: Option<String>,
    sign_in: Vec<SignInStep>,
    headers: BTreeMap<String, HeaderValue>,
    storage_state: Option<PathBuf>,
    block_third_party: bool,
    allow_origin: Vec<String>,
    insecure: bool,
    avoid: Vec<Avoid>,
    #[serde(deserialize_with = "duration")]
    #[schemars(schema_with = "duration_schema")]
    hang_after: Option<Duration>,
    desktop: DesktopOptions,
    headed: bool,
    browser: Option<String>,
    browser_args: Vec<String>,
    webdriver: Option<String>,
    capabilities: Option<serde_json::Map<String, serde_json::Value>>,
    cdp: Option<String>,
    jobs: Option<NonZeroU8>,

    /// The file's own folder. Its paths are relative to this.
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "a header is a text, or { env = \"VARIABLE\" }")]
#[schemars(rename = "Header")]
enum HeaderValue {
    Given(String),
    FromEnvironment { env: String },
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "a value is a text or a number, or a list of those")]
#[schemars(rename = "Texts")]
enum FieldValues {
    Text(String),
    Whole(i64),
    Fraction(f64),
    Several(Vec<FieldValues>),
}

impl FieldValues {
    fn texts(&self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text.clone()],
            Self::Whole(number) => vec![number.to_string()],
            Self::Fraction(number) => vec![number.to_string()],
            Self::Several(several) => several.iter().flat_map(Self::texts).collect(),
        }
    }
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&text::read(path)?, path)
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        let mut settings: Self = toml::from_str(text).map_err(|error| parse_error(&error, text, path))?;
        if let Some(fault) = settings.fault() {
            return Err(usage!("{}: {fault}", path.display()));
        }
        let file = SourceText::new(path.display().to_string(), text);
        let properties = settings.property.iter().map(|written| written.read(|string| file.string(string)));
        settings.properties = properties.collect::<Result<_, _>>()?;
        settings.folder = path.parent().map(Path::to_owned).unwrap_or_default();
        for path in settings.baseline.iter_mut().chain(&mut settings.prior) {
            *path = settings.folder.join(&*path);
        }
        for path in settings.desktop.paths_mut().chain(&mut settings.storage_state) {
            *path = std::path::absolute(settings.folder.join(&*path)).unwrap_or(path.clone());
        }
        Ok(settings)
    }

    fn fault(&self) -> Option<&'static str> {
        let is_blank = |pattern: &Option<Wildcard>| pattern.as_ref().is_none_or(|it| it.0.trim().is_empty());
        let ignores_all = |rule: &Ignore| {
            rule.id.is_none() && rule.kind.is_none() && is_blank(&rule.message) && is_blank(&rule.source)
        };
        if self.avoid.iter().any(|rule| is_blank(&rule.control) && is_blank(&rule.url)) {
            Some("an [[avoid]] rule needs `control` or `url`")
        } else if self.ignore.iter().any(ignores_all) {
            Some("an [[ignore]] rule needs `id`, `kind`, `message` or `source`")
        } else if self.values().iter().any(|(label, texts)| label.0.trim().is_empty() || texts.is_empty()) {
            Some("each entry of [values] needs a label and at least one value")
        } else {
            (self.steps == Some(0)).then_some("`steps` must be 1 or more")
        }
    }

    /// The target that the file names, if it names one.
    pub fn target(&self) -> Option<Result<Target>> {
        self.target.as_ref().map(|name| name.resolve(&self.folder))
    }

    pub fn values(&self) -> Vec<(Wildcard, Vec<String>)> {
        self.values.iter().map(|(label, texts)| (Wildcard(label.clone()), texts.texts())).collect()
    }

    pub fn app(&self) -> AppOptions {
        let mut options = AppOptions {
            start: self.start.clone(),
            reset: self.reset.clone(),
            username: self.username.clone(),
            password_env: self.password_env.clone(),
            sign_in: self.sign_in.clone(),
            storage_state: self.storage_state.clone(),
            block_third_party: self.block_third_party,
            allow_origin: self.allow_origin.clone(),
            insecure: self.insecure,
            avoid: self.avoid.clone(),
            hang_after: self.hang_after,
            desktop: self.desktop.clone(),
            browser: BrowserOptions {
                name: self.browser.clone(),
                webdriver: self.webdriver.clone(),
                capabilities: self.capabilities.as_ref().map(|table| serde_json::json!(table).to_string()),
                cdp: self.cdp.clone(),
                headed: self.headed,
                jobs: self.jobs,
                arguments: self.browser_args.clone(),
            },
            ..AppOptions::default()
        };
        for (name, header) in &self.headers {
            match header {
                HeaderValue::Given(value) => options.headers.insert(name.clone(), value.clone()),
                HeaderValue::FromEnvironment { env } => {
                    options.header_variables.insert(name.clone(), env.clone())
                }
            };
        }
        options
    }
}

/// Reads `90s`, `2m 30s`, or a number of seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    let seconds = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds
        .or_else(|| humantime::parse_duration(text).ok())
        .filter(|time| !time.is_zero() && *time <= YEAR);
    time.ok_or_else(|| format!("{text:?} is not a length of time, such as 90s or 5m"))
}

fn duration_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "description": "Such as \"90s\" or \"5m\", or a number of seconds.", "type": ["string", "number"] })
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    parse_duration(&text).map(Some).map_err(serde::de::Error::custom)
}

/// Names the line and the column. The line itself is not quoted, since it may hold a secret.
fn parse_error(error: &toml::de::Error, text: &str, path: &Path) -> Error {
    let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
    let (line, column) =
        (before.split('\n').count(), before.rsplit('\n').next().unwrap_or_default().chars().count() + 1);
    let mut names = error.message().split('`').skip(1).step_by(2);
    let is_unknown_key = error.message().starts_with("unknown field");
    let message = match names.next() {
        Some("password") if is_unknown_key => {
            "a password does not belong in this file; put it in a variable, and name that in `password-env`"
                .to_owned()
        }
        Some(key) if is_unknown_key => format!("unknown key `{key}`{}", did_you_mean(key, names, '`')),
        _ => error.message().to_owned(),
    };
    usage!("{}:{line}:{column}: {message}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_of(text: &str) -> String {
        SettingsFile::parse(text, Path::new("s.toml")).err().expect("it is refused").to_string()
    }

    #[test]
    fn a_mistyped_key_is_named_with_its_place_and_the_likely_one() {
        assert_eq!(error_of("seed = 1\ntiem = '5s'"), "s.toml:2:1: unknown key `tiem`; did you mean `time`?");
        assert!(error_of("[[avoid]]\ncontrols = 'x'").ends_with("did you mean `control`?"));
        assert!(error_of("fail_fast = true").ends_with("did you mean `fail-fast`?"));
    }

    #[test]
    fn a_password_is_refused_and_not_repeated() {
        let message = error_of("password = 'hunter2'");
        assert!(message.contains("password-env") && !message.contains("hunter2"), "{message}");
    }

    #[test]
    fn a_rule_that_would_match_everything_is_refused() {
        assert!(error_of("[[ignore]]\nmessage = ''").contains("rule needs"));
    }

    #[test]
    fn times_take_units_or_seconds() {
        let settings = SettingsFile::parse("time = 90", Path::new("s")).unwrap();
        assert_eq!(settings.time, parse_duration("1m 30s").ok());
        assert!(error_of("time = 'soon'").contains("not a length of time"));
        assert!(parse_duration("-1").is_err());
    }
}
