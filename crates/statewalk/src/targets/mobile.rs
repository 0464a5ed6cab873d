//! The driver of an app on a phone, or of any that Appium reaches.

use statewalk_drivers::mobile::{Adb, Android, Appium};
use statewalk_drivers::native::{NativeDriver, Settings};
use statewalk_drivers::web::is_loopback;
use statewalk_engine::Launcher;
use statewalk_ui::Cancel;
use url::Url;

use super::browser::{app_in, capabilities, server_address};
use super::{AppUnderTest, Target};
use crate::Result;

/// Says why the user must confirm. The data of an emulator does not matter.
pub fn risk(package: &str) -> Option<String> {
    let serial = Adb::find(&Cancel::default()).and_then(|adb| adb.serial()).ok()?;
    let is_local =
        serial.contains(':') && Url::parse(&format!("http://{serial}")).is_ok_and(|url| is_loopback(&url));
    (!is_local && !serial.starts_with("emulator-"))
        .then(|| format!("each reset clears the data of {package} on the device {serial}"))
}

pub fn launcher(AppUnderTest { target, options, needs }: &AppUnderTest, cancel: &Cancel) -> Result<Launcher> {
    let (settings, cancel) = (Settings { bounds: needs.bounds, cancel: cancel.clone() }, cancel.clone());
    let mut given = capabilities(options)?;
    match (target, &options.browser.webdriver) {
        (Target::Android(_), None) if options.job_count() > 1 => {
            Err(usage!("a device takes only one job; explore on each device, and join the runs with `merge`"))
        }
        (Target::Android(package), None) => {
            let (adb, package) = (Adb::find(&cancel)?, package.clone());
            Ok(Box::new(move || {
                Ok(Box::new(NativeDriver::new(Android::connect(adb.clone(), &package)?, settings.clone())))
            }))
        }
        (_, Some(address)) => {
            let plain = given.as_object_mut().filter(|all| !all.contains_key("alwaysMatch"));
            if let (Target::Android(package), Some(plain)) = (target, plain) {
                let usual = [
                    ("platformName", "Android"),
                    ("appium:automationName", "UiAutomator2"),
                    ("appium:appPackage", package),
                ];
                for (key, value) in usual {
                    plain.entry(key).or_insert(value.into());
                }
            } else if app_in(&given).is_none() {
                return Err(usage!("{target} needs --capabilities that name it"));
            }
            let url = server_address(address, "--webdriver")?;
            Ok(Box::new(move || {
                Ok(Box::new(NativeDriver::new(Appium::connect(&url, &given, &cancel)?, settings.clone())))
            }))
        }
        _ => Err(usage!("{target} is reached through Appium; give --webdriver and --capabilities")),
    }
}
