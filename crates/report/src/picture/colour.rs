//! The colours of a drawing.

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Colour(pub [u8; 3]);

impl Colour {
    pub const INK: Self = Self::hex(0x1c2430);
    pub const MUTED: Self = Self::hex(0x5b6675);
    pub const GRID: Self = Self::hex(0xe4e7ec);
    pub const ALARM: Self = Self::hex(0xb3141f);
    pub const WHITE: Self = Self::hex(0xffffff);

    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }

    /// This colour, moved a `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        let mix = |own: u8, other: u8| f64::from(own) * (1.0 - share) + f64::from(other) * share;
        Self([0, 1, 2].map(|part| mix(self.0[part], other.0[part]).round() as u8))
    }
}
