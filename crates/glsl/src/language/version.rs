//! The versions of GLSL, and the two sets of rules that it is read under.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Vulkan,
    OpenGl,
}

impl Api {
    /// How a message ends when it is about something that only the other API has.
    pub(crate) fn refusal(self) -> &'static str {
        match self {
            Self::Vulkan => "is not available under Vulkan's rules",
            Self::OpenGl => "is not available under OpenGL's rules",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u32,
    pub is_es: bool,
}

impl Version {
    const DESKTOP: [u32; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
    const ES: [u32; 4] = [100, 300, 310, 320];

    /// No number is both a desktop and an ES version.
    pub fn from_number(number: u32) -> Option<Version> {
        Self::all().find(|version| version.number == number)
    }

    /// The desktop versions and then the ES ones, each from the oldest.
    pub fn all() -> impl Iterator<Item = Version> {
        let desktop = Self::DESKTOP.into_iter().map(|number| Version { number, is_es: false });
        desktop.chain(Self::ES.into_iter().map(|number| Version { number, is_es: true }))
    }

    /// Its bit in a gate.
    pub(super) fn bit(self) -> u32 {
        Self::all().position(|version| version == self).map_or(0, |position| 1 << position)
    }

    pub fn suits_vulkan(self) -> bool {
        self.number >= if self.is_es { 310 } else { 140 }
    }
}

/// As after `#version`.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.number, if self.is_es && self.number > 100 { " es" } else { "" })
    }
}
