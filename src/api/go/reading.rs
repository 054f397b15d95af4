//! The questions that are answered with a move: capture, connection, life and races.

use anyhow::{Context, Result, ensure};
use mlua::Lua;

use super::army::Army;
use super::convert::{Vertex, vertex, vertices};
use super::group::{BoardStamp, Group};
use crate::go::judge::{Answer, Doubt, Judge};
use crate::go::{Board, Point};
use crate::lua::{Api, Obj, Options, Ref, Within};

type Word = Option<&'static str>;
/// The move, any doubt about it, and the line that was read.
type Reply = (Word, Word, Option<Vec<&'static str>>);

fn nodes(options: &Options) -> Result<Option<u64>> {
    Ok(options.get::<Within<1, 1_000_000_000>>("nodes")?.map(|nodes| nodes.0 as u64))
}

fn reply(stamp: &BoardStamp, Answer { point, doubt, line }: Answer) -> Reply {
    let line = point.map(|_| vertices(stamp.grid, line));
    (point.map(|point| vertex(stamp.grid, point)), doubt.map(Doubt::name), line)
}

fn search(
    stamp: &BoardStamp,
    options: &Options,
    question: impl FnOnce(&Judge, Option<u64>) -> Answer,
) -> Result<Reply> {
    let nodes = nodes(options)?;
    Ok(reply(stamp, stamp.ask(|judge| question(judge, nodes))?))
}

/// Two stones of one colour, if they are to be `friends`, and otherwise of opposite colours.
fn two_stones(stamp: &BoardStamp, given: [Vertex; 2], friends: bool) -> Result<(Point, Point)> {
    let board = stamp.board()?;
    let (a, b) = (given[0].on(stamp.grid)?, given[1].on(stamp.grid)?);
    let name = |point| vertex(stamp.grid, point);
    let color = |point| {
        board
            .position()
            .cell(point)
            .color()
            .with_context(|| format!("there is no stone at {}", name(point)))
    };
    let wanted = if friends { "the same colour" } else { "opposite colours" };
    ensure!(
        (color(a)? == color(b)?) == friends,
        "the stones at {} and {} must be of {wanted}",
        name(a),
        name(b)
    );
    Ok((a, b))
}

type Pair = (Obj<Board>, Vertex, Vertex, Options);

fn link(
    (board, v, w, options): Pair,
    question: fn(&Judge, Point, Point, Option<u64>) -> Answer,
) -> Result<Reply> {
    let stamp = BoardStamp::now(board)?;
    let (a, b) = two_stones(&stamp, [v, w], true)?;
    search(&stamp, &options, |judge, nodes| question(judge, a, b, nodes))
}

fn capture_move(_: &Lua, (group, options): (Ref<Group>, Options)) -> Result<Reply> {
    search(&group.stamp, &options, |judge, nodes| judge.capture_move(group.stone, nodes))
}

fn save_move(_: &Lua, (group, options): (Ref<Group>, Options)) -> Result<Reply> {
    search(&group.stamp, &options, |judge, nodes| judge.save_move(group.stone, nodes))
}

fn kill_move(_: &Lua, (army, options): (Ref<Army>, Options)) -> Result<Reply> {
    search(&army.stamp, &options, |judge, nodes| judge.kill_move(judge.army(army.stone), nodes))
}

fn live_move(_: &Lua, (army, options): (Ref<Army>, Options)) -> Result<Reply> {
    search(&army.stamp, &options, |judge, nodes| judge.live_move(judge.army(army.stone), nodes))
}

fn connect_move(_: &Lua, pair: Pair) -> Result<Reply> {
    link(pair, Judge::connect_move)
}

fn cut_move(_: &Lua, pair: Pair) -> Result<Reply> {
    link(pair, Judge::cut_move)
}

fn race(
    _: &Lua,
    (board, v, w, options): Pair,
) -> Result<(&'static str, Word, Word, Option<Vec<&'static str>>)> {
    let (stamp, nodes) = (BoardStamp::now(board)?, nodes(&options)?);
    let (ours, theirs) = two_stones(&stamp, [v, w], false)?;
    let (race, answer) = stamp.ask(|judge| judge.race(ours, theirs, nodes))?;
    let (point, doubt, line) = reply(&stamp, answer);
    Ok((race.name(), point, doubt, line))
}

pub fn declare(api: &mut Api) {
    api.record(
        "go.Budget",
        "The limit of a search. One that reaches it without a clear result says \"unsure\".",
        &[(
            "nodes?: integer",
            "Positions when capturing or saving (300,000); otherwise fights played out \
                 (10,000). A proof of life or death may visit 120 positions for each.",
        )],
    );
    api.bind(
        "go.Group:capture_move(options?: go.Budget): string?, string?, string[]?",
        "The move that captures the group if the enemy starts, by a ladder, a net or a longer \
         line, or nil; then \"ko\" or \"unsure\" if so; then the line that was read.",
        r#"
        local b = go.board(9):setup { black = { "D5", "E6", "F4" }, white = { "E5" } }
        print((b:group("E5"):capture_move())) --> F5"#,
        capture_move,
    );
    api.bind(
        "go.Group:save_move(options?: go.Budget): string?, string?, string[]?",
        "The move that keeps the group from capture if its owner starts; results as for \
         `capture_move`.",
        r#"
        local b = go.board(9):setup { black = { "D5", "E6", "E4" }, white = { "E5" } }
        print((b:group("E5"):save_move())) --> F5"#,
        save_move,
    );
    api.bind(
        "go.Army:kill_move(options?: go.Budget): string?, string?, string[]?",
        "The move that kills most of the army's stones if the enemy starts; results as for \
         `capture_move`.",
        r#"
        local b = go.board(". . . O X .\nO O O O X .\nX X X X X X\n. X . X . .")
        print((b:group("A3"):army():kill_move())) --> B4"#,
        kill_move,
    );
    api.bind(
        "go.Army:live_move(options?: go.Budget): string?, string?, string[]?",
        "The move with which at least half of the army's stones live if their owner starts; \
         results as for `capture_move`.",
        r#"
        local b = go.board(". . . O X .\nO O O O X .\nX X X X X X\n. X . X . .")
        print((b:group("A3"):army():live_move())) --> B4"#,
        live_move,
    );
    api.bind(
        "go.Board:connect_move(v: string, w: string, options?: go.Budget): string?, string?, \
         string[]?",
        "The move that connects two stones if their owner starts; results as for `capture_move`.",
        r#"
        local b = go.board(9):setup { black = { "D5", "F5" }, white = { "E6", "E7", "E4", "E3" } }
        print((b:connect_move("D5", "F5"))) --> E5"#,
        connect_move,
    );
    api.bind(
        "go.Board:cut_move(v: string, w: string, options?: go.Budget): string?, string?, string[]?",
        "The move that keeps two stones apart if their enemy starts; results as for \
         `capture_move`.",
        r#"
        local b = go.board(9):setup { black = { "D4", "D5", "F4", "F5" } }
        print((b:cut_move("D5", "F5"))) --> nil"#,
        cut_move,
    );
    api.bind(
        "go.Board:race(v: string, w: string, options?: go.Budget): string, string?, string?, \
         string[]?",
        "How the race between two enemy stones ends for `v`, moving first: \"wins\", \"both \
         live\" or \"loses\". Then come the results of `capture_move`.",
        r#"
        local b = go.board(". X . O . X O .\nX X O O X X O .\nO O X X O O O O\n. O X . O . . .")
        print((b:race("C3", "E3"))) --> wins"#,
        race,
    );
}
