//! The `go` module.

mod board;
mod collection;
mod convert;
mod count;
mod game;
mod node;
mod playout;
mod stones;

use super::Api;

pub fn declare(api: &mut Api) {
    api.module("go", "The game of Go: boards, records, playouts and the judgement of groups.");
    board::declare(api);
    stones::declare(api);
    count::declare(api);
    playout::declare(api);
    game::declare(api);
    node::declare(api);
    collection::declare(api);
}
