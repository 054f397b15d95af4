//! The viewer, driven through a pseudo-terminal.

use crate::support::{Home, assert_has, is_windows, signal, wait_until};
use crate::terminal::Terminal;

const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";
const RIGHT: &str = "\x1b[C";
const LEFT: &str = "\x1b[D";
const END: &str = "\x1b[F";
const RHOMBUS: &str = "iamond.puzzle(iamond.box 'rhombus', iamond.polyiamonds(6))";
/// A search that would run for years.
const ENDLESS: &str = "iamond.puzzle(iamond.parallelogram(7, 12), iamond.polyiamonds(7))";

/// Runs a chunk, and waits for its viewer to appear.
fn open(home: &Home, code: &str) -> Terminal {
    let mut terminal = Terminal::open(home, &["-e", code]);
    terminal.expect("? keys");
    terminal
}

/// Waits for the program to end, and checks that it left the terminal as a shell needs it.
#[track_caller]
fn assert_restored(terminal: &mut Terminal, status: u32) {
    assert_eq!(terminal.status(), status, "{}", terminal.text());
    terminal.wait_for("the main screen", |screen| {
        !screen.alternate_screen()
            && !screen.hide_cursor()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    });
    let modes = terminal.master.get_termios().unwrap().local_flags.bits();
    assert_eq!(modes & (libc::ICANON | libc::ECHO), libc::ICANON | libc::ECHO);
}

/// Presses the left button at one column and row, from 0, and lets it go at another.
fn drag((x, y): (u16, u16), (to_x, to_y): (u16, u16)) -> String {
    let (from, to) = (format!("{};{}", x + 1, y + 1), format!("{};{}", to_x + 1, to_y + 1));
    format!("\x1b[<0;{from}M\x1b[<32;{to}M\x1b[<0;{to}m")
}

/// The column and row at which the screen shows a character.
fn find(terminal: &Terminal, glyph: &str) -> (u16, u16) {
    let screen = terminal.screen();
    let (rows, columns) = (screen.size().0.get(), screen.size().1.get());
    let mut places = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
    places.find(|&(column, row)| screen.cell(row, column).unwrap().contents() == glyph).unwrap()
}

/// What is sent while a universe runs for 60 frames, in a view of a square of `side` cells.
fn bytes_of_60_frames(universe: &str, side: u32) -> String {
    let home = Home::new();
    let on_frame = "function(_, frame) if frame > 60 then return false end end";
    let view = format!(
        "region = {{ 0, 0, {side}, {side} }}, fps = 1000, running = false, on_frame = {on_frame}"
    );
    let mut command = home.command(&["-e", &format!("{universe}:view {{ {view} }}")]);
    let mut terminal = Terminal::running(command.env("COLORTERM", "truecolor"));
    terminal.expect("e edit");
    let start = terminal.bytes().len();
    terminal.send(" ");
    assert_restored(&mut terminal, 0);
    String::from_utf8(terminal.bytes().split_off(start)).unwrap()
}

/// Sides that are drawn in whole blocks, half blocks, Braille and shaded Braille.
const SIDES: [u32; 4] = [30, 70, 140, 280];

#[test]
fn a_still_universe_sends_no_cells_after_its_first_frame() {
    for side in SIDES {
        let sent = bytes_of_60_frames("life.pattern 'beehive'", side);
        assert!(
            sent.is_ascii() && sent.contains("running") && !sent.contains("\x1b[2J"),
            "{sent:?}"
        );
    }
}

#[test]
fn a_glider_sends_under_200_bytes_a_frame() {
    for side in SIDES {
        let sent = bytes_of_60_frames("life.parse 'bo$2bo$3o!'", side);
        // Each frame ends with the generation, on row 39.
        let frames: Vec<_> = sent.split_inclusive("\x1b[39;").map(str::len).collect();
        let most = frames.iter().max().unwrap();
        println!("{side} cells: {} bytes a frame, and {most} at most", sent.len() / 60);
        assert!(frames.len() > 60 && *most < 200, "{frames:?}");
        assert!(sent.chars().filter(|c| !c.is_ascii()).count() > 30);
    }
}

#[test]
fn a_universe_is_stepped_and_edited_and_comes_back_as_it_was_left() {
    let home = Home::new();
    let code =
        "u = life.parse '3o!' print(u:view() == u, u:generation(), u:population(), u:get(4, 0))";
    let mut terminal = open(&home, code);
    terminal
        .expect("██████")
        .send("n")
        .expect("generation 1 ")
        .send("]]]\t")
        .expect("generation 9 ");
    terminal
        .send("?")
        .expect("twice as fast")
        .send("e")
        .wait_for("no help", |s| !s.contents().contains("twice"));
    terminal.send(&RIGHT.repeat(3)).send("\r").expect("population 4 ");
    let (column, row) = find(&terminal, "█");
    terminal.send(&drag((column, row), (column, row))).expect("population 3 ");
    terminal.send("e").send(&drag((50, 10), (56, 12))).expect("(-2, -2)");
    terminal.send("q");
    assert_restored(&mut terminal, 0);
    terminal.expect("true    9       3       true");
}

#[test]
fn the_view_zooms_out_to_a_hashlife_universe_and_back() {
    let home = Home::new();
    let mut terminal = open(&home, "life.pattern 'glidergun':view { step = 2^40 }");
    terminal.send("\tf").expect("generation 1,099,511,627,776").expect("1:2^31");
    assert!(terminal.text().chars().filter(|c| ('\u{2801}'..='\u{28ff}').contains(c)).count() > 30);
    terminal.send("\r").expect("zoom in with +").send(&"-".repeat(80)).expect("1:2^61");
    terminal
        .send(&LEFT.repeat(9))
        .send(&UP.repeat(9))
        .send(&"+".repeat(80))
        .send("\r")
        .expect("1:1 ");
    terminal.send("rf").expect("generation 0 ").expect("population 36 ").send("q");
    assert_restored(&mut terminal, 0);
}

#[test]
fn the_terminal_is_restored_however_the_viewer_ends() {
    let home = Home::new();
    let on_key =
        |body: &str| open(&home, &format!("life.new():view {{ on_key = function() {body} end }}"));
    assert_restored(on_key("").send("\x03"), 130);
    assert_restored(on_key("os.exit(7)").send("x"), 7);
    let mut terminal = on_key("error 'my own mistake'");
    assert_restored(terminal.send("x"), 1);
    terminal.expect("my own mistake");
    let mut terminal = on_key("");
    signal(terminal.process(), "TERM");
    assert_restored(&mut terminal, 143);
    let mut terminal = on_key("io.open('began', 'w'):close() while true do end");
    terminal.send("x");
    wait_until(|| home.path("began").exists());
    assert_restored(terminal.send("\x03"), 130);
}

#[test]
fn resizing_lays_the_screen_out_again() {
    let home = Home::new();
    let mut terminal = open(&home, "life.pattern 'block':view() go.board(19):view()");
    for (rows, columns) in [(12, 60), (3, 3), (50, 150)] {
        terminal.resize(rows, columns);
        terminal.wait_for("the footer", |screen| {
            screen.rows(0, columns).last().unwrap().starts_with(" ?")
        });
    }
    terminal.wait_for("the block", |screen| screen.rows(70, 10).nth(24).unwrap().contains("████"));
    terminal.send("q").expect("black to play").resize(10, 50);
    terminal
        .send(&DOWN.repeat(9))
        .wait_for("the first row", |screen| screen.contents().contains("  1 └"));
    assert_restored(terminal.send("q"), 0);
}

#[test]
fn a_script_animates_and_takes_keys() {
    let home = Home::new();
    let code = "
        local keys = {}
        life.new():view {
          step = 0,
          on_frame = function(u, frame)
            if frame <= 5 then u:set(frame, 0, true) return 'frame ' .. frame end
          end,
          on_key = function(key, u)
            keys[#keys + 1] = key
            if key == 'q' then return 'not yet: ' .. u:population() end
            if key == 'x' then return false end
          end,
        }
        print(table.concat(keys, ' '))";
    let mut terminal = Terminal::open(&home, &["-e", code]);
    terminal
        .expect("frame 5")
        .send(" ")
        .expect("paused")
        .send(LEFT)
        .send("q")
        .expect("not yet: 5")
        .send("x");
    assert_restored(&mut terminal, 0);
    terminal.expect("space left q x");
}

#[test]
fn what_is_printed_under_the_viewer_comes_after_it() {
    let home = Home::new();
    for (ending, status) in [("return false", 0), ("error 'no'", 1), ("os.exit(7)", 7)] {
        let printing =
            "print 'one' io.stderr:write 'two\\n' os.execute 'echo three' return 'printed'";
        let on_key = format!("function(key) if key == 'p' then {printing} end {ending} end");
        let mut terminal = open(&home, &format!("life.new():view {{ on_key = {on_key} }}"));
        assert!(!terminal.send("p").expect("printed").text().contains("three"));
        assert_restored(terminal.send("x"), status);
        terminal.expect("one\ntwo\nthree");
    }

    let code = "life.new():view { on_key = function() print(('line\\n'):rep(3e5), 'last') return false end }";
    let mut terminal = open(&home, code);
    assert_restored(terminal.send("x"), 0);
    assert_has(
        &String::from_utf8_lossy(&terminal.expect("last").bytes()),
        "bytes of output are left out",
    );
}

#[test]
fn without_colour_the_viewer_is_plain_ascii() {
    let home = Home::new();
    let code = format!("{RHOMBUS}:first():view() life.pattern 'acorn':view() go.board(9):view()");
    let mut terminal = Terminal::running(home.command(&["-e", &code]).env("NO_COLOR", "1"));
    terminal.expect("/__").send("q").expect("O O").send("q").expect("[+]").send("q");
    assert_restored(&mut terminal, 0);
    let sent = String::from_utf8(terminal.bytes()).unwrap();
    assert!(sent.is_ascii() && !sent.contains("8;5;"));
}

#[test]
fn a_puzzle_pages_through_its_answers_and_pieces() {
    let home = Home::new();
    let mut terminal = open(&home, &format!("{RHOMBUS}:view {{ distinct = true }}"));
    terminal.send(RIGHT).expect("answer 1").send(&"\x1b[6~".repeat(3)).expect("answer 31");
    terminal
        .send("\t")
        .expect("sphinx")
        .send(END)
        .expect("piece 11")
        .send("\t")
        .expect("answer 31");
    assert_restored(terminal.send("q"), 0);

    let mut terminal = open(&home, "iamond.puzzle('###', iamond.pieces { '#', '##' }):view()");
    assert_restored(terminal.send("\x1b[6~").expect("answer 2 of 2").send("q"), 0);
}

#[test]
fn the_monitor_shows_a_search_and_stops_it_with_a_checkpoint() {
    let home = Home::new();
    let code = format!(
        "local r = {ENDLESS}:solve {{ monitor = true, checkpoint = 'c' }} print('complete', r.complete)"
    );
    let mut terminal = open(&home, &code);
    let has_pieces = |screen: &vt100::Screen| screen.contents().contains(['▟', '▛', '▘', '▗']);
    terminal.wait_for("pieces", has_pieces).expect(" left").expect(" answers");
    terminal
        .send("d")
        .wait_for("no pieces", |screen| !has_pieces(screen))
        .send("d")
        .wait_for("pieces", has_pieces);
    assert_restored(terminal.send("s"), 0);
    terminal.expect("false");
    let resumed = format!("print({ENDLESS}:solve {{ checkpoint = 'c', seconds = 0 }}.nodes > 0)");
    assert_eq!(home.run(&["-e", &resumed]).ok(), "true\n");

    let mut terminal = open(&home, &format!("{ENDLESS}:solve {{ monitor = true }}"));
    assert_restored(terminal.send("s").expect("no checkpoint file").send("\x03"), 130);
    assert_eq!(
        home.run(&["-e", &format!("print({RHOMBUS}:count {{ monitor = true }})")]).ok(),
        "624\n"
    );
}

#[test]
fn the_prompt_takes_the_terminal_back_from_an_unfinished_monitor() {
    let home = Home::new();
    let mut repl = crate::repl::start(&home.command(&[]));
    repl.send(&format!("next_answer = {RHOMBUS}:answers {{ monitor = true }} print(6 * 111)\r"));
    repl.expect("666").wait_for("the prompt", crate::repl::is_at_prompt);
    assert!(!repl.screen().alternate_screen());
    assert_eq!(repl.enter("#next_answer():placements()"), "12");
}

#[test]
fn a_record_is_followed_through_its_variations_and_its_text_stays_text() {
    let home = Home::new();
    home.write(
        "a.sgf",
        "(;SZ[9]PB[\x1b[2J<Shusaku>];B[ee]C[a & b\x1b\\]0;title\x07]\
         (;W[cc]C[calm];B[cd])(;W[ed]C[bold]LB[aa:Z]))",
    );
    let mut terminal = Terminal::open(&home, &["view", "a.sgf"]);
    terminal
        .expect("\\x1B[2J<Shusaku>")
        .send(RIGHT)
        .expect("a & b\\x1B]0;title\\x07")
        .expect("Next: C7, E6");
    terminal
        .send(RIGHT)
        .expect("calm")
        .send(DOWN)
        .expect("bold")
        .expect("Variation 2 of 2")
        .expect("9 Z");
    terminal
        .send("t")
        .send(LEFT)
        .send("\r")
        .expect("trying: move 3: black D5")
        .send("uu")
        .expect("no move to take back");
    terminal.send("t").send(UP).send(END).expect("move 3: black C6");
    for legend in ["Liberties:", "Armies:", "Aliveness:", "Ownership:"] {
        terminal.send("o").expect(legend);
    }
    assert_restored(terminal.send("q"), 0);
    assert!(!terminal.bytes().contains(&7));
}

#[test]
fn a_board_is_played_on_against_the_engine() {
    let home = Home::new();
    let code = "local b = go.board(9):view { engine = 'white', playouts = 50, seed = 1 } \
                print('moves', #b:moves(), b:at 'A9')";
    let mut terminal = open(&home, code);
    terminal
        .send("\r")
        .expect("move 2: white")
        .send("\r")
        .expect("occupied")
        .send("u")
        .expect(" black to play");
    terminal.wait_for("an empty board", |screen| !screen.contents().contains('●'));
    let corner = find(&terminal, "┌");
    terminal.send(&drag(corner, corner)).expect("move 2: white").send("q");
    assert_restored(&mut terminal, 0);
    terminal.expect("moves   2       black");
}

#[test]
fn the_viewer_says_what_it_lacks() {
    let home = Home::new();
    home.run(&["-e", "life.new():view()"]).failed(1, "the viewer needs a terminal");
    if cfg!(target_os = "linux") && !is_windows() {
        home.run(&["view", "--window", "acorn"]).failed(1, "there is no display");
    }
}

#[test]
fn a_second_viewer_does_not_open_inside_the_first() {
    let home = Home::new();
    let mut terminal = open(&home, "life.new():view { on_key = function(_, u) u:view() end }");
    assert_restored(terminal.send("x"), 1);
    assert_has(&terminal.expect("already open").text(), "Universe:view");
}

#[test]
fn a_callback_may_call_anything_on_the_object_that_is_shown() {
    let home = Home::new();
    home.write("a.lua", include_str!("viewer_callbacks.lua"));
    let mut terminal = Terminal::open(&home, &["a.lua"]);
    assert_restored(&mut terminal, 0);
    terminal.expect("every call returned");
}
