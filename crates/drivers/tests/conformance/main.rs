//! Every driver runs one suite. Browsers, the Linux desktop and `adb` are real; what lies behind `adb`, Appium and UI
//! Automation is simulated.

mod appium;
mod screens;
mod suite;
#[cfg(unix)]
mod windows;

use std::process::Command;

use serde_json::json;
use statewalk_drivers::chromium::{BrowserSource, Chromium, find_browser};
use statewalk_drivers::mobile::{Adb, Android, Appium};
use statewalk_drivers::native::{self, NativeDriver};
use statewalk_drivers::web::Settings;
use statewalk_drivers::webdriver::{Firefox, SessionProvider, WebDriver};
use statewalk_testkit::{BackgroundService, PACKAGE, SimulatedPhone, StaticSite};
use statewalk_ui::{Cancel, Driver, DriverError};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance");

fn in_browser<D: Driver>(launch: impl FnOnce(Settings, Cancel) -> Result<D, DriverError>) {
    let site = StaticSite::serve(HERE);
    let settings =
        Settings { block_third_party: true, ..Settings::new(site.url("guestbook.html").parse().unwrap()) };
    suite::run(&mut launch(settings, Cancel::default()).unwrap());
}

fn on_device(device: impl native::Device) {
    suite::run(&mut NativeDriver::new(device, native::Settings { bounds: false, cancel: Cancel::default() }));
}

#[test]
fn chromium() {
    in_browser(|settings, cancel| {
        Chromium::launch(BrowserSource::Own(find_browser(None, false)?), settings, cancel)
    });
}

#[test]
fn chromium_that_is_running() {
    let browser = BackgroundService::chromium(&[]);
    in_browser(|settings, cancel| {
        Chromium::launch(BrowserSource::Running(browser.url().parse().unwrap()), settings, cancel)
    });
}

#[test]
fn firefox() {
    in_browser(|settings, cancel| {
        WebDriver::launch(SessionProvider::Firefox(Firefox::find("firefox")?), &json!({}), settings, cancel)
    });
}

#[test]
fn firefox_with_no_bidi() {
    let given = json!({ "webSocketUrl": false });
    in_browser(|settings, cancel| {
        WebDriver::launch(SessionProvider::Firefox(Firefox::find("firefox")?), &given, settings, cancel)
    });
}

#[test]
fn chromedriver() {
    let server = BackgroundService::start(Command::new("chromedriver"), &["--port=PORT"]);
    let given =
        json!({ "browserName": "chrome", "goog:chromeOptions": { "args": statewalk_testkit::as_root() } });
    in_browser(|settings, cancel| {
        WebDriver::launch(SessionProvider::Server(server.url().parse().unwrap()), &given, settings, cancel)
    });
}

#[cfg(target_os = "linux")]
#[test]
fn linux() {
    use statewalk_drivers::linux::{LaunchOptions, Linux, Settings};
    let launch = LaunchOptions {
        command: vec!["/usr/bin/python3".to_owned(), format!("{HERE}/guestbook.py")],
        folder: HERE.into(),
        has_sandbox: false,
        has_network: false,
        fixtures: Vec::new(),
        readable: Vec::new(),
        variables: Default::default(),
    };
    let settings =
        Settings { hang_after: std::time::Duration::from_secs(20), bounds: false, cancel: Cancel::default() };
    suite::run(&mut Linux::launch(launch, settings).unwrap());
}

#[test]
fn android() {
    let (phone, mut adb) = (SimulatedPhone::start(), Adb::find(&Cancel::default()).unwrap());
    adb.flags = vec!["-P".to_owned(), phone.server.port.to_string()];
    on_device(Android::connect(adb, PACKAGE).unwrap());
}

#[test]
fn ios_through_appium() {
    let given = json!({ "platformName": "iOS", "appium:bundleId": PACKAGE });
    on_device(Appium::connect(&appium::serve(), &given, &Cancel::default()).unwrap());
}

#[cfg(unix)]
#[test]
fn windows() {
    on_device(windows::simulated());
}
