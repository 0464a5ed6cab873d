//! Options for an app on behalf of a caller who is not the user, such as a coding agent.
//!
//! The app's own text may have talked that caller round, and it may have edited a run or a suite. So commands, accounts
//! and further hosts come only from the user's options and the settings file. The caller chooses no more than a target
//! that is on the user's own target's server, on this machine, or in the working folder.

use std::path::Path;

use statewalk_drivers::web::is_loopback;
use statewalk_store::RunFolder;
use url::Url;

use crate::files::run::RunMetadata;
use crate::files::suite;
use crate::settings::{AppOptions, FILE_NAME, TargetName};
use crate::targets::Target;
use crate::{Context, Result};

/// What remembers the target to use if the caller names none.
#[derive(Clone, Copy)]
pub enum Remembered<'p> {
    Nothing,
    Run(&'p Path),
    Suite(&'p Path),
}

/// Returns the user's options, with the target that the caller has `asked` for, or else with the remembered one.
pub fn options(
    from_user: &AppOptions,
    asked: Option<&str>,
    remembered: Remembered<'_>,
    context: &Context,
) -> Result<AppOptions> {
    let options = AppOptions { distrusts_stored: true, ..from_user.clone() };
    let configured = Target::configured(from_user, &context.read_settings()?, context)?;
    let wanted = match (asked, remembered) {
        (Some(text), _) => TargetName::Location(text.to_owned()).resolve(Path::new(""))?,
        (None, Remembered::Run(folder)) => RunFolder::open(folder)?.about::<RunMetadata>()?.target,
        (None, Remembered::Suite(file)) => suite::read(file)?.0.target,
        (None, Remembered::Nothing) if configured.is_some() => return Ok(options),
        (None, Remembered::Nothing) => {
            return Err(usage!("give a target such as http://127.0.0.1:3000/, or name one in {FILE_NAME}"));
        }
    };
    if asked.is_none() && configured.as_ref().is_some_and(|own| own.without_secrets() == wanted) {
        return Ok(options);
    }
    let target = Some(TargetName::Location(wanted.text()));
    let options = AppOptions { target, program: Vec::new(), attach: None, ..options };
    match configured {
        Some(own) if own.has_server_of(&wanted) && scheme(&own) == scheme(&wanted) => Ok(options),
        // The account and the headers are that server's, and no other may see them.
        Some(own @ Target::Url(_)) if !is_local(&own) => {
            Err(usage!("{wanted} is not on the server of {own}, which is the only target here"))
        }
        _ if !is_local(&wanted) => Err(usage!(
            "{wanted} is neither an address on this machine nor a page in the working folder; only the user can name another target, in {FILE_NAME} or in the server's flags"
        )),
        Some(_) => Ok(AppOptions { start: None, reset: None, ..options }),
        None => Ok(options),
    }
}

/// Plain HTTP to the port of an HTTPS server would send the account in the clear.
fn scheme(target: &Target) -> Option<String> {
    Url::parse(&target.text()).ok().map(|url| url.scheme().to_owned())
}

fn is_local(target: &Target) -> bool {
    match target {
        Target::Url(url) => {
            Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https") && is_loopback(&url))
        }
        Target::Files(path) => is_within(path, Path::new(".")),
        _ => false,
    }
}

/// Whether a file or a folder that is there lies in this folder, once every link has been followed.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| folder.canonicalize().is_ok_and(|folder| path.starts_with(folder)))
}
