//! The one way to a picture of the app, for screens, films and failed tests alike.

use statewalk_ui::{DriverError, Note};

use crate::session::Session;

impl Session<'_> {
    /// There is none of a screen that shows a secret. Whatever else keeps it from being taken will show at the next step.
    pub fn screenshot(&mut self) -> Option<Vec<u8>> {
        // A script may have set a cookie with no request.
        self.secrets.add_cookies(self.app.driver.cookies(), self.settings.account.as_ref());
        if !self.shows_secret && !self.may_show_secret().ok()? {
            let jpeg = self.app.driver.screenshot().ok()??;
            // The page goes on while its picture is taken.
            if !self.may_show_secret().ok()? {
                return Some(jpeg);
            }
        }
        self.note(Note::new("secret", "A screen shows a password or a token, and so has no picture")).ok()?;
        None
    }

    fn may_show_secret(&mut self) -> Result<bool, DriverError> {
        if self.secrets.is_empty() {
            return Ok(false);
        }
        Ok(self.secrets.are_in(&self.app.driver.visible_text()?))
    }
}
