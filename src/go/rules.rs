//! The rule sets, and the reasons for which they forbid a move.

use std::str::FromStr;

use anyhow::bail;

/// Why a move may not be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Illegal {
    #[error("occupied")]
    Occupied,
    #[error("ko")]
    Ko,
    #[error("superko")]
    Superko,
    #[error("suicide")]
    Suicide,
}

/// Which repetitions are forbidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    /// Only taking a single stone straight back.
    SimpleKo,
    /// Any earlier arrangement of the stones.
    Positional,
    /// Any earlier arrangement with the same player to move.
    Situational,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rules {
    #[default]
    Japanese,
    Korean,
    Chinese,
    Aga,
    NewZealand,
    TrompTaylor,
}

impl Rules {
    pub const ALL: [Rules; 6] = [
        Rules::Japanese,
        Rules::Korean,
        Rules::Chinese,
        Rules::Aga,
        Rules::NewZealand,
        Rules::TrompTaylor,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Rules::Japanese => "japanese",
            Rules::Korean => "korean",
            Rules::Chinese => "chinese",
            Rules::Aga => "aga",
            Rules::NewZealand => "new-zealand",
            Rules::TrompTaylor => "tromp-taylor",
        }
    }

    /// The value of SGF's `RU` property.
    pub fn sgf_name(self) -> &'static str {
        match self {
            Rules::Japanese => "Japanese",
            Rules::Korean => "Korean",
            Rules::Chinese => "Chinese",
            Rules::Aga => "AGA",
            Rules::NewZealand => "NZ",
            Rules::TrompTaylor => "Tromp-Taylor",
        }
    }

    /// Whether stones on the board count, rather than prisoners.
    pub fn counts_area(self) -> bool {
        !matches!(self, Rules::Japanese | Rules::Korean)
    }

    pub fn repetition(self) -> Repetition {
        match self {
            Rules::Japanese | Rules::Korean => Repetition::SimpleKo,
            Rules::Chinese | Rules::TrompTaylor => Repetition::Positional,
            Rules::Aga | Rules::NewZealand => Repetition::Situational,
        }
    }

    /// Whether a chain of several stones may be played into capture. A lone stone never may.
    pub fn allows_suicide(self) -> bool {
        matches!(self, Rules::NewZealand | Rules::TrompTaylor)
    }

    /// The points that White receives for Black's handicap stones.
    pub fn compensation(self, handicap: u32) -> u32 {
        match self {
            Rules::Chinese => handicap,
            Rules::Aga => handicap.saturating_sub(1),
            _ => 0,
        }
    }

    pub fn usual_komi(self) -> f64 {
        match self {
            Rules::Japanese | Rules::Korean => 6.5,
            Rules::NewZealand => 7.0,
            Rules::Chinese | Rules::Aga | Rules::TrompTaylor => 7.5,
        }
    }
}

impl FromStr for Rules {
    type Err = anyhow::Error;

    /// Reads a rule set's name, or what servers write for it, ignoring case and punctuation.
    fn from_str(text: &str) -> anyhow::Result<Rules> {
        let word: String =
            text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect();
        Ok(match word.strip_suffix("rules").unwrap_or(&word) {
            "japanese" | "japan" | "jp" | "jpn" | "日本" => Rules::Japanese,
            "korean" | "korea" | "kr" => Rules::Korean,
            "chinese" | "china" | "cn" | "中国" => Rules::Chinese,
            "aga" | "american" | "bga" | "french" => Rules::Aga,
            "newzealand" | "nz" => Rules::NewZealand,
            "tromptaylor" | "tt" => Rules::TrompTaylor,
            _ => bail!(
                "unknown rules {text:?}; expected one of {}",
                Rules::ALL.map(Rules::name).join(", ")
            ),
        })
    }
}
