//! What a record says about its game: rules, komi, handicap, players and result.

use super::{Game, NodeId, values};
use crate::go::{Board, Color, Rules};

impl Game {
    /// A property of the root or, as old editors have it, of a later node up to the first move:
    /// its node, the number of its pair, and its escaped value.
    pub(super) fn find_header(&self, name: &str) -> Option<(NodeId, usize, &str)> {
        for node in self.tree.main_line() {
            let mut has_move = false;
            for (n, (found, value)) in self.tree.pairs(node).enumerate() {
                if found == name && !value.trim().is_empty() {
                    return Some((node, n, value));
                }
                has_move |= matches!(found, "B" | "W");
            }
            if has_move {
                break;
            }
        }
        None
    }

    /// The text of a game-information property such as `PB`, on one line; none if it is blank.
    pub fn header(&self, name: &str) -> Option<String> {
        self.find_header(name)
            .map(|(_, _, value)| values::unescape(value).trim().replace(['\n', '\t'], " "))
    }

    /// The rule set that `RU` names, if it is one that we know.
    pub fn rules(&self) -> Option<Rules> {
        self.find_header("RU")?.2.parse().ok()
    }

    /// The komi in points.
    pub fn komi(&self) -> Option<f64> {
        values::leading_number(self.find_header("KM")?.2).map(|number| self.komi_points(number))
    }

    pub fn handicap(&self) -> u32 {
        self.declared_handicap().filter(|&stones| stones >= 2).unwrap_or(0)
    }

    /// The winner, and the margin of a game that was counted.
    pub fn outcome(&self) -> Option<(Color, Option<f64>)> {
        values::outcome(self.find_header("RE")?.2)
    }

    /// The board before the root: empty, with the game's rules, komi and handicap.
    pub fn empty_board(&self) -> Board {
        let mut board = Board::new(self.grid, self.rules().unwrap_or_default());
        board.set_komi(self.komi().unwrap_or(0.0));
        board.declare_handicap(self.handicap());
        board
    }

    /// What is doubtful in the properties that a board depends on.
    pub(super) fn header_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut doubt = |name, verdict: &dyn Fn(&str) -> Option<String>| {
            if let Some((node, n, value)) = self.find_header(name)
                && let Some(verdict) = verdict(value)
            {
                warnings.push(self.blame(
                    node,
                    n,
                    format!("{} {verdict}", values::quoted(name, value)),
                ));
            }
        };
        doubt("RU", &|_| {
            self.rules()
                .is_none()
                .then(|| "is not a known rule set; Japanese rules are used".into())
        });
        doubt("KM", &|value| match self.komi() {
            None => Some("is not a number; no komi is used".into()),
            Some(points)
                if values::leading_number(value) == Some(points) || self.is_written_by("foxwq") =>
            {
                None
            }
            Some(points) => Some(format!("was read as a komi of {points}")),
        });
        doubt("HA", &|_| match self.declared_handicap() {
            None => Some("is not a number of stones; no handicap is used".into()),
            Some(stones) if stones >= 2 && self.opening_black_stones() < stones as usize => {
                Some("places no stones by itself, and the record does not place that many".into())
            }
            Some(_) => None,
        });
        warnings
    }

    fn declared_handicap(&self) -> Option<u32> {
        self.find_header("HA")?
            .2
            .trim()
            .parse()
            .ok()
            .filter(|&stones| stones as usize <= self.grid.area())
    }

    /// How many stones Black is given or plays before White's first move.
    fn opening_black_stones(&self) -> usize {
        let mut stones = 0;
        for node in self.tree.main_line() {
            let lists =
                self.tree.values(node, "AB").filter_map(|value| values::points(self.grid, value));
            stones += lists.flatten().count();
            match self.play(node) {
                Some((Color::White, _)) => break,
                play => stones += usize::from(play.is_some()),
            }
        }
        stones
    }

    /// Chinese records count komi in stones, of two points each, and Fox writes either unit in hundredths.
    fn komi_points(&self, number: f64) -> f64 {
        match number {
            _ if self.is_written_by("gridlab") => number,
            275.0 | 325.0 | 350.0 | 375.0 => number / 50.0,
            550.0 | 650.0 | 700.0 | 750.0 => number / 100.0,
            2.75 | 3.25 | 3.75 => number * 2.0,
            _ if number.abs() >= 50.0 && self.is_written_by("foxwq") => number / 100.0,
            _ => number,
        }
    }

    fn is_written_by(&self, program: &str) -> bool {
        self.tree
            .values(NodeId::ROOT, "AP")
            .any(|named| named.to_ascii_lowercase().contains(program))
    }
}
