//! GraphML, with the keys of the JSON form.

use askama::Template;
use statewalk_model::View;

#[derive(Template)]
#[template(path = "view.graphml", escape = "html")]
struct Graphml<'v> {
    view: &'v View,
}

impl Graphml<'_> {
    fn text(&self, parts: &[String], between: &str) -> String {
        super::plain(&parts.join(between), usize::MAX)
    }

    fn line(&self, text: &str) -> String {
        super::plain(text, usize::MAX)
    }
}

pub fn graphml(view: &View) -> String {
    format!("{}\n", Graphml { view })
}
