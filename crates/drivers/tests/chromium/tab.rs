//! A driver that is worked by the names of controls.

use statewalk_drivers::chromium::{BrowserSource, Chromium, find_browser};
use statewalk_drivers::web::Settings;
use statewalk_testkit::StaticSite;
use statewalk_ui::{Action, ActionResult, Cancel, Driver, DriverError, Gesture, Handle, Snapshot};

pub fn site() -> StaticSite {
    StaticSite::serve(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages"))
}

pub struct TestTab {
    pub driver: Chromium,
    pub shown: Snapshot,
    pub site: StaticSite,
}

impl TestTab {
    pub fn open(page: &str) -> Self {
        Self::with(page, |_| {})
    }

    pub fn with(page: &str, adjust: impl FnOnce(&mut Settings)) -> Self {
        let site = site();
        let mut settings = Settings::new(site.url(page).parse().unwrap());
        adjust(&mut settings);
        let mut driver = Chromium::launch(
            BrowserSource::Own(find_browser(None, false).unwrap()),
            settings,
            Cancel::default(),
        )
        .unwrap();
        driver.reset().unwrap();
        Self { shown: driver.observe().unwrap(), driver, site }
    }

    pub fn reset(&mut self) {
        self.driver.reset().unwrap();
        self.shown = self.driver.observe().unwrap();
    }

    pub fn find(&self, name: &str) -> Handle {
        let found = self.shown.iter().skip(1).find(|(_, widget)| widget.name == name);
        found.unwrap_or_else(|| panic!("no {name:?} among {:#?}", self.shown.widgets())).0
    }

    pub fn usable(&self) -> Vec<&str> {
        self.shown.usable().map(|(_, widget)| widget.name.as_str()).filter(|name| !name.is_empty()).collect()
    }

    pub fn attempt(&mut self, action: &Action) -> Result<&str, DriverError> {
        assert_eq!(self.driver.perform(action)?, ActionResult::Done, "{action:?}");
        self.shown = self.driver.observe()?;
        Ok(self.shown.title())
    }

    /// Returns the title that the page then has.
    pub fn act(&mut self, name: &str, gesture: Gesture) -> &str {
        self.attempt(&Action::on(self.find(name), gesture)).unwrap()
    }

    pub fn click(&mut self, name: &str) -> &str {
        self.act(name, Gesture::Click)
    }

    pub fn global(&mut self, gesture: Gesture) -> &str {
        self.attempt(&Action::global(gesture)).unwrap()
    }
}
