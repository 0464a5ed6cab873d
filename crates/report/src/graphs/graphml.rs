//! Writes a view as GraphML, with the keys of the JSON form.

use askama::Template;
use statewalk_model::GraphView;

#[derive(Template)]
#[template(path = "view.graphml", escape = "html")]
struct GraphmlTemplate<'v> {
    view: &'v GraphView,
}

impl GraphmlTemplate<'_> {
    fn text(&self, parts: &[String], between: &str) -> String {
        super::plain(&parts.join(between), usize::MAX)
    }

    fn line(&self, text: &str) -> String {
        super::plain(text, usize::MAX)
    }
}

pub fn graphml(view: &GraphView) -> String {
    format!("{}\n", GraphmlTemplate { view })
}
