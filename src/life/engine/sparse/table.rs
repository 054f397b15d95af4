//! Making tiles, linking them to their neighbours, and dropping them.

use super::change::ITSELF;
use super::tiles::{SPARE_FLAGS, Tiles, by_columns, cleanup_threshold};
use crate::life::cells::block::{Block, Place};

impl Tiles {
    /// A tile among its neighbours, in reading order. A direction is an index of this.
    pub(super) fn around(&self, tile: usize) -> [u32; 9] {
        let [nw, n, ne, w, e, sw, s, se] = self.links[tile];
        [nw, n, ne, w, tile as u32, e, sw, s, se]
    }

    /// The place next to another, around a torus if need be; none beyond a wall.
    #[inline]
    pub(super) fn beside(&self, place: Place, direction: usize) -> Option<Place> {
        let place = place.offset(direction as i64 % 3 - 1, direction as i64 / 3 - 1);
        if self.rule.grid().is_bounded() { self.in_grid(place) } else { Some(place) }
    }

    /// The tile at `place`, made if need be.
    pub(super) fn tile_at(&mut self, place: Place) -> usize {
        let count = self.places.len();
        let tile = *self.index.entry(place).or_insert(count as u32) as usize;
        if tile < count {
            return tile;
        }
        self.places.push(place);
        self.extent = Some(self.extent.map_or(place.rect(), |extent| extent.union(place.rect())));
        self.is_awake.push(false);
        self.is_wanted.push(false);
        self.planes.iter_mut().for_each(|plane| plane.push(Block::EMPTY));
        self.links.push([0; 8]);
        self.absent.push(0x1ff ^ 1 << ITSELF);
        for (link, direction) in [0, 1, 2, 3, 5, 6, 7, 8].into_iter().enumerate() {
            let place = self.beside(place, direction);
            if let Some(&neighbor) = place.and_then(|place| self.index.get(&place)) {
                self.links[tile][link] = neighbor;
                self.absent[tile] &= !(1 << direction);
                self.links[neighbor as usize][7 - link] = tile as u32;
                self.absent[neighbor as usize] &= !(1 << (8 - direction));
            }
        }
        tile
    }

    /// Lists every tile as awake, by columns.
    pub(super) fn list_all_in_order(&mut self) {
        let place = |tile: &u32| by_columns(self.places[*tile as usize]);
        let mut newer = Vec::from_iter(self.order.len() as u32 + 1..self.places.len() as u32);
        newer.sort_by_key(place);
        let mut older = &self.order[..];
        self.awake.clear();
        for tile in newer {
            let before;
            (before, older) =
                older.split_at(older.partition_point(|other| place(other) < place(&tile)));
            self.awake.extend(before);
            self.awake.push(tile);
        }
        self.awake.extend(older);
        self.order.clone_from(&self.awake);
        self.is_in_columns = true;
    }

    /// Drops the tiles that are empty and asleep, and renumbers the rest by columns.
    /// No tile may be marked as wanted.
    pub(super) fn drop_empty(&mut self) {
        let is_needed = |&tile: &usize| {
            self.is_awake[tile] || self.planes.iter().any(|plane| !plane[tile].is_empty())
        };
        let mut kept: Vec<usize> =
            std::iter::once(0).chain((1..self.places.len()).filter(is_needed)).collect();
        kept[1..].sort_by_key(|&tile| by_columns(self.places[tile]));
        let mut numbers = vec![0; self.places.len()];
        (0..).zip(&kept).for_each(|(number, &tile)| numbers[tile] = number);
        self.cleanup_threshold = cleanup_threshold(kept.len());

        fn gather<T: Copy>(items: &mut Vec<T>, kept: &[usize]) {
            let mut gathered = Vec::with_capacity(cleanup_threshold(kept.len()) + kept.len() / 8);
            gathered.extend(kept.iter().map(|&tile| items[tile]));
            *items = gathered;
        }
        self.planes.iter_mut().for_each(|plane| gather(plane, &kept));
        gather(&mut self.places, &kept);
        gather(&mut self.links, &kept);
        gather(&mut self.is_awake, &kept);
        self.is_awake.extend([false; SPARE_FLAGS]);
        self.is_wanted.truncate(self.is_awake.len());
        let mentions = self.links.as_flattened_mut().iter_mut().chain(&mut self.awake);
        mentions.for_each(|tile| *tile = numbers[*tile as usize]);
        let absent = |tile| {
            (0..).zip(self.around(tile)).fold(0, |all, (i, link)| all | u16::from(link == 0) << i)
        };
        self.absent = (0..kept.len()).map(absent).collect();
        self.order.clear();
        self.index.clear();
        self.index.extend(self.places.iter().copied().zip(0..).skip(1));
    }
}
