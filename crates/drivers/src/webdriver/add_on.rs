//! The add-on by which Firefox stops writes to other machines. BiDi shows no request of a shared or service worker.

use std::io::{Cursor, Write};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::client::WebDriverSession;
use crate::web::Settings;
use crate::web::network::writes;
use crate::{Result, failed, page};

const TIMEOUT: Duration = Duration::from_secs(20);

pub fn install(session: &mut WebDriverSession, settings: &Settings) -> Result<()> {
    let add_on = BASE64_STANDARD.encode(archive(settings).map_err(failed)?);
    let reply =
        session.send("POST", "moz/addon/install", json!({ "addon": add_on, "temporary": true }), TIMEOUT)?;
    reply.map(drop).map_err(|error| {
        failed(format!("Firefox refused the add-on that keeps writes on this machine: {}", error.message))
    })
}

fn archive(settings: &Settings) -> zip::result::ZipResult<Vec<u8>> {
    let manifest = json!({
        "manifest_version": 2,
        "name": "statewalk",
        "version": "1",
        "permissions": ["webRequest", "webRequestBlocking", "<all_urls>"],
        "background": { "scripts": ["background.js"] },
    });
    let module = page::link(&[("add_on.js", include_str!("add_on.js"))]);
    let script = format!("{module}.blockRequests({});", writes::rules(settings, true));
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("manifest.json", manifest.to_string()), ("background.js", script)] {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(content.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}
