//! A rectangle on the screen.

use statewalk_ui::Snapshot;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

pub type Point = (i32, i32);

impl Area {
    /// Toolkits put what is not drawn at the far end of the numbers, or give it a size below 1.
    pub fn new((x, y, width, height): (i32, i32, i32, i32)) -> Self {
        let is_sane = [x, y, width, height].iter().all(|number| number.unsigned_abs() < 1 << 24);
        Some(Self { x, y, width, height }).filter(|area| is_sane && !area.is_empty()).unwrap_or_default()
    }

    pub fn is_empty(self) -> bool {
        self.width < 1 || self.height < 1
    }

    pub fn moved(self, (right, down): Point) -> Self {
        Self { x: self.x + right, y: self.y + down, ..self }
    }

    pub fn within(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = (self.x + self.width).min(other.x + other.width);
        Self::new((x, y, right - x, (self.y + self.height).min(other.y + other.height) - y))
    }

    /// Returns the smallest area that holds both.
    pub fn around(self, other: Self) -> Self {
        let other = if other.is_empty() { self } else { other };
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = (self.x + self.width).max(other.x + other.width);
        Self::new((x, y, right - x, (self.y + self.height).max(other.y + other.height) - y))
    }

    pub fn outline_in(self, whole: Self) -> Option<statewalk_ui::WidgetOutline> {
        let Self { x, y, width, height } = Some(self.within(whole)).filter(|part| !part.is_empty())?;
        let (across, down) = (whole.width as f32, whole.height as f32);
        let (left, top) = ((x - whole.x) as f32, (y - whole.y) as f32);
        Some([left / across, top / down, width as f32 / across, height as f32 / down])
    }

    pub fn holds(self, (x, y): Point) -> bool {
        !self.within(Self { x, y, width: 1, height: 1 }).is_empty()
    }

    /// Returns the point at these percentages of its width and height.
    pub fn at(self, across: i32, down: i32) -> Point {
        (self.x + (self.width - 1) * across / 100, self.y + (self.height - 1) * down / 100)
    }

    pub fn centre(self) -> Point {
        self.at(50, 50)
    }
}

/// The snapshot, with these areas as the bounds of its widgets.
pub fn with_bounds(snapshot: &Snapshot, areas: impl Iterator<Item = Area>) -> Snapshot {
    let mut widgets = snapshot.widgets().to_vec();
    for (widget, Area { x, y, width, height }) in widgets.iter_mut().zip(areas) {
        widget.bounds = Some([x, y, width, height]);
    }
    Snapshot::new(snapshot.url.clone(), snapshot.window, widgets)
}
