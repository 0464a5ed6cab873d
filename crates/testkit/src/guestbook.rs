//! The app that the simulated platforms hold. Removing the entries of a subscriber crashes it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Field,
    Box,
    Button,
    Text,
}

#[derive(Clone, Debug)]
pub struct GuestbookPart {
    pub kind: PartKind,
    pub name: String,
    pub is_enabled: bool,
}

#[derive(Debug, Default)]
pub struct Guestbook {
    pub name: String,
    pub subscribes: bool,
    pub entries: Vec<String>,
    pub is_asking: bool,
    pub has_crashed: bool,
}

impl GuestbookPart {
    pub fn new(kind: PartKind, name: &str) -> Self {
        Self { kind, name: name.to_owned(), is_enabled: true }
    }
}

impl Guestbook {
    /// A PNG, all grey.
    pub fn picture() -> Vec<u8> {
        let mut file = Vec::new();
        let encoder = png::Encoder::new(&mut file, 54, 96);
        encoder.write_header().unwrap().write_image_data(&[200; 54 * 96]).unwrap();
        file
    }

    pub fn parts(&self) -> Vec<GuestbookPart> {
        let part = GuestbookPart::new;
        let controls = [
            part(PartKind::Field, "Name"),
            part(PartKind::Box, "Subscribe"),
            part(PartKind::Button, "Sign"),
            GuestbookPart { is_enabled: !self.entries.is_empty(), ..part(PartKind::Button, "Remove") },
        ];
        let last = self.entries.last().map(|name| part(PartKind::Text, &format!("Signed by {name}")));
        controls.into_iter().chain(last).collect()
    }

    pub fn dialog(&self) -> Option<Vec<GuestbookPart>> {
        let parts = [(PartKind::Text, "Remove all?"), (PartKind::Button, "Yes"), (PartKind::Button, "No")];
        self.is_asking.then(|| parts.iter().map(|(kind, name)| GuestbookPart::new(*kind, name)).collect())
    }

    pub fn press(&mut self, name: &str) {
        match (name, self.is_asking) {
            ("Subscribe", false) => self.subscribes ^= true,
            ("Sign", false) if !self.name.is_empty() => self.entries.push(std::mem::take(&mut self.name)),
            ("Remove", false) => self.is_asking = !self.entries.is_empty(),
            ("Yes", true) => {
                (self.has_crashed, self.is_asking, self.entries) = (self.subscribes, false, Vec::new())
            }
            ("No", true) => self.is_asking = false,
            _ => {}
        }
    }
}
