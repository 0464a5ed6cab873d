//! A server that answers as Appium's XCUITest driver does, for the guestbook.

use base64::prelude::{BASE64_STANDARD, Engine};
use quick_xml::escape::escape;
use serde_json::{Value, json};
use statewalk_testkit::{Guestbook, GuestbookPart, PartKind};
use tiny_http::{Response, Server};

fn tag(part: &GuestbookPart) -> String {
    let kind = match part.kind {
        PartKind::Field => "TextField",
        PartKind::Box => "Switch",
        PartKind::Button => "Button",
        PartKind::Text => "StaticText",
    };
    format!("XCUIElementType{kind}")
}

fn source(app: &Guestbook) -> String {
    let place = r#"x="0" y="0" width="390" height="40""#;
    let element = |part: &GuestbookPart| {
        let (name, subscribes) = (escape(&part.name), u8::from(app.subscribes));
        let own = match part.kind {
            PartKind::Field if app.name.is_empty() => format!(r#"value="{name}" placeholderValue="{name}""#),
            PartKind::Field => format!(r#"value="{}" placeholderValue="{name}""#, escape(&app.name)),
            PartKind::Box => format!(r#"name="box" label="{name}" value="{subscribes}""#),
            _ => format!(r#"name="{name}" label="{name}""#),
        };
        format!(r#"<{} {own} enabled="{}" visible="true" {place}/>"#, tag(part), part.is_enabled)
    };
    let within =
        |kind: &str, inner: String| format!("<XCUIElementType{kind} {place}>{inner}</XCUIElementType{kind}>");
    let alert =
        app.dialog().map(|parts| within("Alert", parts.iter().map(element).collect())).unwrap_or_default();
    let window = within("Window", within("Other", app.parts().iter().map(element).collect()) + &alert);
    format!("<AppiumAUT>{}</AppiumAUT>", within("Application", window))
}

fn answer(app: &mut Guestbook, path: &[&str], body: &Value) -> Option<Value> {
    let parts = [app.parts(), app.dialog().unwrap_or_default()].concat();
    match (path, body["script"].as_str().unwrap_or_default()) {
        (["session"], _) => {
            assert_eq!(body["capabilities"]["alwaysMatch"]["appium:settings[respectSystemAlerts]"], true);
            return Some(json!({ "sessionId": "1", "capabilities": {} }));
        }
        (_, "mobile: hideKeyboard") => panic!("the real driver would tap \"done\", and so send the form"),
        ([.., "source"], _) => return Some(source(app).into()),
        ([.., "screenshot"], _) => return Some(BASE64_STANDARD.encode(Guestbook::picture()).into()),
        ([.., "rect"], _) => return Some(json!({ "width": 390, "height": 844 })),
        ([.., "element"], _) => {
            let (wanted, nth) =
                body["value"].as_str()?.strip_prefix("(//")?.strip_suffix(']')?.split_once(")[")?;
            let (index, _) = parts
                .iter()
                .enumerate()
                .filter(|(_, part)| tag(part) == wanted)
                .nth(nth.parse::<usize>().ok()? - 1)?;
            return Some(json!({ "element-6066-11e4-a52e-4f735466cecf": index.to_string() }));
        }
        ([.., id, "click"], _) => app.press(&parts[id.parse::<usize>().ok()?].name),
        ([.., "clear"], _) => app.name.clear(),
        ([.., "value"], _) => app.name += body["text"].as_str()?,
        ([.., "back"], _) => app.press("No"),
        (_, "mobile: clearApp") => *app = Guestbook::default(),
        (_, "mobile: queryAppState") => return Some(if app.has_crashed { 1 } else { 4 }.into()),
        _ => {}
    }
    Some(Value::Null)
}

pub fn serve() -> url::Url {
    let (server, mut app) = (Server::http("127.0.0.1:0").unwrap(), Guestbook::default());
    let url = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
            let value = answer(&mut app, &request.url().split('/').skip(1).collect::<Vec<_>>(), &body);
            let (status, value) =
                value.map_or((404, json!({ "error": "no such element" })), |value| (200, value));
            let _ = request.respond(
                Response::from_string(json!({ "value": value }).to_string()).with_status_code(status),
            );
        }
    });
    url.parse().unwrap()
}
