//! Writes nets. Nodes are laid out on a grid, so that an editor shows them apart.

use itertools::{Itertools, chain};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};

use crate::fill::FillModel;
use crate::petri;
use crate::reference::{ArcKind, ReferenceNet, Transition};

const COLUMNS: usize = 8;

struct PnmlWriter(Writer<Vec<u8>>);

impl PnmlWriter {
    fn text_of(namespace: &str, body: impl FnOnce(&mut Self)) -> String {
        let mut document = Self(Writer::new_with_indent(Vec::new(), b' ', 2));
        document.write(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)));
        document.element("pnml", &[("xmlns", namespace)], body);
        // XML has no way to write these.
        let is_barred =
            |c: char| (c < ' ' && !matches!(c, '\n' | '\t')) || matches!(c, '\u{fffe}' | '\u{ffff}');
        String::from_utf8_lossy(&document.0.into_inner()).replace(is_barred, " ") + "\n"
    }

    fn write(&mut self, event: Event<'_>) {
        self.0.write_event(event).expect("memory takes any text");
    }

    fn element(&mut self, name: &str, attributes: &[(&str, &str)], body: impl FnOnce(&mut Self)) {
        self.write(Event::Start(BytesStart::new(name).with_attributes(attributes.iter().copied())));
        body(self);
        self.write(Event::End(BytesEnd::new(name)));
    }

    fn label(&mut self, name: &str, text: &str) {
        self.element(name, &[], |xml| {
            xml.element("text", &[], |xml| xml.write(Event::Text(BytesText::new(text))))
        });
    }

    fn node(&mut self, kind: &str, (id, name): (&str, &str), number: usize, labels: &[(&str, String)]) {
        let y = 60 + number / COLUMNS * 200 + usize::from(kind == "transition") * 100;
        let (x, y) = ((80 + number % COLUMNS * 160).to_string(), y.to_string());
        self.element(kind, &[("id", id)], |xml| {
            xml.label("name", name);
            xml.element("graphics", &[], |xml| {
                for (name, x, y) in [("position", x.as_str(), y.as_str()), ("dimension", "24", "24")] {
                    xml.write(Event::Empty(BytesStart::new(name).with_attributes([("x", x), ("y", y)])));
                }
            });
            labels.iter().for_each(|(name, text)| xml.label(name, text));
        });
    }

    fn arc(&mut self, id: &str, [source, target]: [&str; 2], labels: &[(&str, String)]) {
        self.element("arc", &[("id", id), ("source", source), ("target", target)], |xml| {
            labels.iter().for_each(|(name, text)| xml.label(name, text));
        });
    }
}

pub fn write_net(net: &petri::PetriNet) -> String {
    let kind = "http://www.pnml.org/version-2009/grammar/ptnet";
    PnmlWriter::text_of("http://www.pnml.org/version-2009/grammar/pnml", |xml| {
        xml.element("net", &[("id", "statewalk-net"), ("type", kind)], |xml| {
            xml.element("page", &[("id", "statewalk-page")], |xml| plain_page(xml, net));
        });
    })
}

fn plain_page(document: &mut PnmlWriter, net: &petri::PetriNet) {
    for (number, place) in net.places.iter().enumerate() {
        let marking = (place.tokens > 0).then(|| ("initialMarking", place.tokens.to_string()));
        document.node("place", (&place.id, &place.name), number, marking.as_slice());
    }
    for (number, transition) in net.transitions.iter().enumerate() {
        document.node("transition", (&transition.id, &transition.name), number, &[]);
    }
    for transition in &net.transitions {
        for (side, weights) in
            [("in", &transition.takes), ("out", &transition.puts), ("inhibitor", &transition.inhibitors)]
        {
            for (number, &(place, weight)) in weights.iter().enumerate() {
                let (place, id) = (net.places[place].id.as_str(), transition.id.as_str());
                let mut labels = Vec::new();
                if weight != 1 {
                    labels.push(("inscription", weight.to_string()));
                }
                if side == "inhibitor" {
                    labels.push(("arctype", side.to_owned()));
                }
                let ends = if side == "out" { [id, place] } else { [place, id] };
                document.arc(&format!("{id}-{side}-{number}"), ends, &labels);
            }
        }
    }
}

/// Writes Renew's form. The inscriptions are in the model's language, and the first net declares what they name.
pub fn write_model(model: &FillModel) -> String {
    PnmlWriter::text_of("RefNet", |xml| {
        for (number, net) in model.nets.iter().enumerate() {
            let id = format!("n{number}");
            xml.element("net", &[("id", &id), ("type", "RefNet")], |xml| {
                xml.label("name", &net.name);
                if number == 0 {
                    xml.label("declaration", model.declarations.text.trim());
                }
                reference_net(xml, &id, net, &model.nets);
            });
        }
    })
}

fn reference_net(document: &mut PnmlWriter, id: &str, net: &ReferenceNet, all: &[ReferenceNet]) {
    let named = |kind: char, number: usize| format!("{id}{kind}{number}");
    for (number, place) in net.places.iter().enumerate() {
        let marking = place.initial.iter().map(|value| ("initialMarking", place.kind.format(value)));
        let labels: Vec<_> = marking.chain([("placeType", place.kind.to_string())]).collect();
        document.node("place", (&named('p', number), &place.name), number, &labels);
    }
    for (number, transition) in net.transitions.iter().enumerate() {
        let labels = inscriptions(transition, all);
        document.node("transition", (&named('t', number), &transition.name), number, &labels);
    }
    let transitions = net.transitions.iter().enumerate();
    let arcs = transitions.flat_map(|(number, step)| step.arcs.iter().map(move |arc| (number, arc)));
    for (number, (transition, arc)) in arcs.enumerate() {
        let (place, transition) = (named('p', arc.place), named('t', transition));
        let (kind, ends): (_, [&str; 2]) = match arc.effect {
            ArcKind::Take => ("ordinary", [&place, &transition]),
            ArcKind::Test => ("test", [&place, &transition]),
            ArcKind::Clear => ("clear", [&place, &transition]),
            ArcKind::Put => ("ordinary", [&transition, &place]),
        };
        let variable = arc.variable.clone().map(|variable| ("inscription", variable));
        document.arc(&named('a', number), ends, &chain!(variable, [("type", kind.to_owned())]).collect_vec());
    }
}

fn inscriptions(transition: &Transition, all: &[ReferenceNet]) -> Vec<(&'static str, String)> {
    let link = |target: &str, channel: &str, variable: &Option<String>| {
        format!("{target}:{channel}({})", variable.as_deref().unwrap_or_default())
    };
    let Transition { uplink, guard, lets, creates, downlinks, .. } = transition;
    chain!(
        uplink.iter().map(|uplink| ("uplink", link("", &uplink.channel, &uplink.variable))),
        guard.iter().map(|guard| ("guard", format!("guard {}", guard.text))),
        lets.iter().map(|(name, value)| ("expression", format!("{name} = {}", value.text))),
        creates.iter().map(|(name, net)| ("create", format!("{name}: new {}", all[*net].name))),
        downlinks.iter().map(|call| ("downlink", link(&call.target, &call.channel, &call.variable))),
    )
    .collect()
}
