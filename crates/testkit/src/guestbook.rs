//! The app that the simulated platforms hold. Removing the entries of a subscriber crashes it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Field,
    Box,
    Button,
    Text,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub kind: Kind,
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

impl Part {
    pub fn new(kind: Kind, name: &str) -> Self {
        Self { kind, name: name.to_owned(), is_enabled: true }
    }
}

impl Guestbook {
    /// A PNG, all grey.
    pub fn picture() -> Vec<u8> {
        let mut file = Vec::new();
        png::Encoder::new(&mut file, 54, 96)
            .write_header()
            .unwrap()
            .write_image_data(&[200; 54 * 96])
            .unwrap();
        file
    }

    pub fn parts(&self) -> Vec<Part> {
        let controls = [
            Part::new(Kind::Field, "Name"),
            Part::new(Kind::Box, "Subscribe"),
            Part::new(Kind::Button, "Sign"),
            Part { is_enabled: !self.entries.is_empty(), ..Part::new(Kind::Button, "Remove") },
        ];
        let last = self.entries.last().map(|name| Part::new(Kind::Text, &format!("Signed by {name}")));
        controls.into_iter().chain(last).collect()
    }

    pub fn dialog(&self) -> Option<Vec<Part>> {
        let parts = [(Kind::Text, "Remove all?"), (Kind::Button, "Yes"), (Kind::Button, "No")];
        self.is_asking.then(|| parts.iter().map(|(kind, name)| Part::new(*kind, name)).collect())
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
