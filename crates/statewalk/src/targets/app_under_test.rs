//! A target with its merged options. Every operation that uses an app starts it through [`AppUnderTest`].

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use statewalk_drivers::web::is_loopback;
use statewalk_engine::{App, Session, SessionMode, Settings};
use url::Url;

use super::hooks::{is_listening, server_reset};
use super::launch::{StartedServers, native_app, web_app};
use super::{Target, mobile};
use crate::files::run::RunMetadata;
use crate::settings::property::{Property, invariants};
use crate::settings::secrets::{hidden, is_incomplete, texts_to_hide};
use crate::settings::{AppOptions, SettingsFile};
use crate::{Context, Result};

#[derive(Clone)]
pub struct AppUnderTest {
    pub target: Target,
    pub options: AppOptions,
    pub needs: DriverNeeds,
}

/// What an operation needs of the driver, besides widgets and failures.
#[derive(Clone, Copy, Default)]
pub struct DriverNeeds {
    pub coverage: bool,
    pub bounds: bool,
    pub ids: bool,
    /// Whether every timer is waited for, as a test needs.
    pub patient: bool,
    /// Whether a person's steps are followed.
    pub has_person: bool,
}

impl AppUnderTest {
    pub fn new(target: Target, options: AppOptions) -> Self {
        Self { target, options, needs: DriverNeeds::default() }
    }

    /// The target with the caller's options over all of the settings file's.
    pub fn with_file_options(
        target: Target,
        given: &AppOptions,
        file: &SettingsFile,
        context: &Context,
    ) -> Self {
        let mut options = given.clone().over(file.app());
        confirm_risk(&target, &mut options, context);
        Self::new(target, options)
    }

    /// The app of a run, set up so that its states can be told apart as the run did.
    pub fn of_run(
        run: &RunMetadata,
        given: &AppOptions,
        file: &SettingsFile,
        context: &Context,
    ) -> Result<Self> {
        let mut app = Self::stored(&run.target, &run.app, given, file, context)?;
        app.needs.bounds = run.abstraction.equivalence.needs_bounds();
        Ok(app)
    }

    /// The app of a run or a suite, with the caller's options over the stored ones. A secret that was not stored must
    /// come again from the caller or the settings file. The stored commands are named before they are run.
    pub fn stored(
        stored_target: &Target,
        stored: &AppOptions,
        given: &AppOptions,
        file: &SettingsFile,
        context: &Context,
    ) -> Result<Self> {
        let is_stored = |target: &Target| target.without_secrets() == stored_target.without_secrets();
        let target = match Target::given(given, context)? {
            Some(target) => target,
            None if is_incomplete(&stored_target.text()) => {
                file.target().and_then(Result::ok).filter(is_stored).ok_or_else(|| {
                    usage!("the secret in {stored_target} was not stored; give the target again")
                })?
            }
            None => stored_target.clone(),
        };
        let from_file = options_from_file(file, &target, stored_target, given, context);
        let mut stored = if given.distrusts_stored { stored.harmless() } else { stored.clone() };
        for (command, whole) in [(&mut stored.start, &from_file.start), (&mut stored.reset, &from_file.reset)]
        {
            // A stored command serves or restores only the stored target.
            command.take_if(|command| !is_stored(&target) || (is_incomplete(command) && whole.is_some()));
        }
        let mut options = given.clone().over(stored).over(from_file);
        if let Some(reset) = options.reset.as_ref().filter(|reset| is_incomplete(reset)) {
            return Err(usage!(
                "the secret in the reset command ({reset}) was not stored; give --reset again, or have the command read a variable"
            ));
        }
        confirm_risk(&target, &mut options, context);
        for line in options.start.iter().chain(&options.reset) {
            context.notify(format!("using the command: {}", hidden(line)));
        }
        Ok(Self::new(target, options))
    }

    /// Whether it has a `start` command that would not be run, since something listens at its address.
    pub fn is_served_already(&self) -> bool {
        let listens = |url: &str| Url::parse(url).is_ok_and(|url| is_listening(&url));
        self.options.start.is_some() && matches!(&self.target, Target::Url(url) if listens(url))
    }

    /// Starts the app. The settings hold what follows from its options.
    pub fn launch(&self, context: &Context) -> Result<(App, Settings, StartedServers)> {
        let Self { target, options, .. } = self;
        if let Some(risk) = unconfirmed_risk(target, options) {
            return Err(usage!(
                "{risk}, and statewalk presses every button, Delete too; add --yes if its data can be lost"
            ));
        }
        let prepare = if target.is_native() { native_app } else { web_app };
        let (launcher, mut settings, servers) = prepare(self, &context.cancel)?;
        let for_warnings = context.clone();
        settings.warn = Some(Arc::new(move |warning| for_warnings.warn(warning)));
        for text in options.start.iter().chain(&options.reset).chain([&target.text()]) {
            settings.secrets.extend(texts_to_hide(text));
        }
        let app = App {
            driver: launcher()?,
            launch_another: Some(launcher),
            reset_server: options.reset.clone().map(|line| server_reset(line, context.cancel.clone())),
            cancel: context.cancel.clone(),
        };
        Ok((app, settings, servers))
    }

    /// Starts the app for tests, and ends it once `work` is done. A step that breaks one of the properties is a failure.
    pub fn with_session<T>(
        &self,
        properties: &[Property],
        file: &SettingsFile,
        context: &Context,
        work: impl FnOnce(&mut Session<'_>) -> Result<T>,
    ) -> Result<T> {
        context.graceful_cancel();
        let patient = Self { needs: DriverNeeds { patient: true, ..self.needs }, ..self.clone() };
        let (app, settings, _servers) = patient.launch(context)?;
        let settings = Settings {
            seed: unused_seed(),
            jobs: self.options.job_count(),
            ignore: file.ignore.clone(),
            invariants: invariants(properties),
            real_time: file.real_time,
            values: file.values(),
            ..settings
        };
        work(&mut Session::new(app, &settings, SessionMode::TESTING, None))
    }
}

/// The settings file's options for a target. The file's commands are only for the target that the file names, or for
/// `usual` if it names none.
pub fn options_from_file(
    file: &SettingsFile,
    target: &Target,
    usual: &Target,
    given: &AppOptions,
    context: &Context,
) -> AppOptions {
    let options = file.app();
    if *target == Target::Demo {
        return AppOptions { browser: options.browser, ..AppOptions::default() };
    }
    let meant = file.target().unwrap_or_else(|| Ok(usual.clone()));
    if meant.is_ok_and(|meant| meant.has_server_of(target)) {
        return options;
    }
    let is_lost = |from_file: &Option<String>, given: &Option<String>| from_file.is_some() && given.is_none();
    if is_lost(&options.start, &given.start) || is_lost(&options.reset, &given.reset) {
        context.warn(
            "the `start` and `reset` of the settings file are for another target, and are not run; --start and --reset give them for this one",
        );
    }
    AppOptions { start: None, reset: None, ..options }
}

/// Asks before an app is used whose data may matter, if there is someone to ask.
pub fn confirm_risk(target: &Target, options: &mut AppOptions, context: &Context) {
    if context.frontend.is_interactive()
        && let Some(risk) = unconfirmed_risk(target, options)
    {
        options.allow_data_loss =
            context.confirm(&format!("{risk}. statewalk presses every button, Delete too. Go on?"));
    }
}

/// Says why the user must still agree to the use of this target, if they must.
fn unconfirmed_risk(target: &Target, options: &AppOptions) -> Option<String> {
    match target {
        _ if options.allow_data_loss => None,
        Target::Url(url) if Url::parse(url).is_ok_and(|url| !is_loopback(&url)) => {
            Some(format!("{target} is not on this machine"))
        }
        Target::Attached(name) => Some(format!("{name} runs with your own files and no sandbox")),
        Target::OpenPage(_) => Some(format!("{target} has your own data")),
        Target::Android(package) if options.browser.webdriver.is_none() => mobile::risk(package),
        Target::Android(_) | Target::Appium(_) => {
            Some(format!("Appium clears the data of {target} on whichever device it has"))
        }
        _ => None,
    }
}

/// Made-up names must differ from those of any earlier replay or test, which the server may have kept.
pub fn unused_seed() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}
