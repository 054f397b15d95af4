//! The live viewer: one loop and one set of controls, on a terminal or in a window.
//!
//! A [`Viewer`] knows one kind of object: it turns events into changes and the object into a frame.
//! A surface shows frames and reports input. The loop between them owns what all viewers share:
//! running and pausing, help, quitting, the mouse, and a script's own functions. It never holds the
//! object while those run, so they are free to change it.

mod input;
mod layout;
pub mod pager;
mod streams;
mod terminal;
mod window;

use std::time::{Duration, Instant};

use anyhow::Result;
pub use input::{Event, Key};
use input::{Input, Mouse};
pub use terminal::{is_available as has_terminal, restore as restore_terminal};

use super::scene::{Figure, Lattice, Space};
use crate::job::stop;

/// The longest that the loop waits without looking for a request to stop.
const PATIENCE: Duration = Duration::from_millis(25);
/// The lines that a panel scrolls by.
const SCROLL: usize = 5;

/// A line of the chief keys, and all the keys with what they do.
pub type Keys = (&'static str, &'static [(&'static str, &'static str)]);

const COMMON_KEYS: &[(&str, &str)] = &[("?", "show or hide these keys"), ("q, Esc", "leave")];

/// Everything on the screen at one moment.
pub struct Frame {
    pub figure: Box<dyn Figure>,
    /// Text beside the figure.
    pub panel: Option<String>,
    pub status: String,
}

/// A frame with what the loop adds to it.
struct Page<'a> {
    frame: &'a Frame,
    /// The last line: a message, or else the chief keys.
    footer: &'a str,
    /// How many lines of the panel have been scrolled past.
    scroll: usize,
    help: Option<Vec<(&'static str, &'static str)>>,
}

trait Surface {
    /// The space for a figure that has no panel beside it.
    fn space(&self) -> Space;

    /// Shows a page, and returns where the figure's grid came to lie.
    fn present(&mut self, page: &Page) -> Result<Lattice>;

    /// The next input, if there is any within `timeout`.
    fn wait(&mut self, timeout: Duration) -> Result<Option<Input>>;
}

/// The controls for one kind of object. An error from any but `frame` is shown to the user, and the
/// viewer goes on.
pub trait Viewer {
    type Object;

    fn keys(&self) -> Keys;

    fn frame(&mut self, object: &Self::Object, space: Space, running: bool) -> Result<Frame>;

    fn handle(&mut self, object: &mut Self::Object, event: Event) -> Result<()>;

    /// Moves on by one frame while running, and says whether there is more to come.
    fn advance(&mut self, object: &mut Self::Object) -> Result<bool>;

    /// Does some slow work that the frame on show has announced, and says whether there was any.
    fn follow_up(&mut self, _object: &mut Self::Object) -> Result<bool> {
        Ok(false)
    }

    /// Whether further input must wait for [`Viewer::follow_up`].
    fn is_busy(&self, _object: &Self::Object) -> bool {
        false
    }
}

/// What a script's function made of a frame or a key.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    /// The viewer does what it would have done.
    Pass,
    /// The script has dealt with it, and may have something to say.
    Handled(Option<String>),
    Quit,
}

/// Whoever holds the object on show.
pub trait Owner<T> {
    /// Lends the object for the length of one call.
    fn lend<R>(&mut self, borrower: impl FnOnce(&mut T) -> Result<R>) -> Result<R>;

    fn on_frame(&mut self, number: u64) -> Result<Reply>;

    fn on_key(&mut self, key: Key) -> Result<Reply>;
}

pub struct Settings {
    pub window: bool,
    pub running: bool,
    /// The time from one frame to the next while running.
    pub period: Duration,
}

/// An open terminal or window, with the controls that do not depend on what it shows.
pub struct Display {
    surface: Box<dyn Surface>,
    mouse: Mouse,
    helping: bool,
    /// How far the panel is scrolled, if there is one.
    scroll: Option<usize>,
    /// Shown in place of the chief keys until the next event.
    message: Option<String>,
}

impl Display {
    pub fn open(window: bool) -> Result<Self> {
        let surface: Box<dyn Surface> = if window {
            Box::new(window::Window::open()?)
        } else {
            Box::new(terminal::Terminal::open()?)
        };
        Ok(Self { surface, mouse: Mouse::default(), helping: false, scroll: None, message: None })
    }

    pub fn say(&mut self, message: &str) {
        self.message = Some(message.into());
    }

    pub fn present(&mut self, frame: &Frame, (chief, keys): Keys) -> Result<()> {
        let footer = self.message.clone().unwrap_or_else(|| format!("? keys   q leave   {chief}"));
        let help = self.helping.then(|| [keys, COMMON_KEYS].concat());
        self.scroll = frame.panel.as_ref().map(|_| self.scroll.unwrap_or(0));
        let page = Page { frame, footer: &footer, scroll: self.scroll.unwrap_or(0), help };
        self.mouse.lattice = self.surface.present(&page)?;
        Ok(())
    }

    /// The next event within `timeout`. Anything that only calls for a new frame is `Redraw`.
    pub fn wait(&mut self, timeout: Duration) -> Result<Option<Event>> {
        let event = match self.surface.wait(timeout.min(PATIENCE))? {
            None => None,
            Some(Input::Event(event)) => Some(event),
            Some(Input::Mouse(action, at)) => self.mouse.follow(action, at),
        };
        if event.is_some_and(|event| event != Event::Redraw) {
            self.message = None;
        }
        if let Some(Event::Key(key)) = event {
            let was_helping = self.helping;
            self.helping = key == Key::Char('?') && !was_helping;
            // Any other key puts the help away and then does its own work.
            if key == Key::Char('?') || (was_helping && key == Key::Escape) {
                return Ok(Some(Event::Redraw));
            }
        }
        match (event, &mut self.scroll) {
            (Some(Event::Key(Key::Char(']'))), Some(scroll)) => *scroll += SCROLL,
            (Some(Event::Key(Key::Char('['))), Some(scroll)) => {
                *scroll = scroll.saturating_sub(SCROLL)
            }
            (Some(event), Some(scroll)) if event != Event::Redraw => *scroll = 0,
            _ => {}
        }
        Ok(event)
    }
}

/// Shows an object until the user or the script leaves.
pub fn run<V: Viewer>(viewer: V, owner: impl Owner<V::Object>, settings: &Settings) -> Result<()> {
    let display = Display::open(settings.window)?;
    Session { viewer, owner, display, running: settings.running, over: false }.run(settings.period)
}

struct Session<V, O> {
    viewer: V,
    owner: O,
    display: Display,
    running: bool,
    over: bool,
}

impl<V: Viewer, O: Owner<V::Object>> Session<V, O> {
    fn run(&mut self, period: Duration) -> Result<()> {
        let (mut due, mut frames, mut stale) = (Instant::now() + period, 0, true);
        while !self.over {
            stop::check()?;
            if stale {
                let space = self.display.surface.space();
                let frame =
                    self.owner.lend(|object| self.viewer.frame(object, space, self.running))?;
                self.display.present(&frame, self.viewer.keys())?;
                stale = self.attempt(V::follow_up)?.unwrap_or(true);
            }
            let mut timeout = match (stale, self.running) {
                (true, _) => Duration::ZERO,
                (false, true) => due.saturating_duration_since(Instant::now()),
                (false, false) => PATIENCE,
            };
            // All waiting input is taken before drawing, so that a slow frame builds no backlog.
            while !self.over
                && let Some(event) = self.display.wait(timeout)?
            {
                self.handle(event)?;
                (stale, timeout) = (true, Duration::ZERO);
                if self.owner.lend(|object| Ok(self.viewer.is_busy(object)))? {
                    break;
                }
            }
            if self.running && !self.over && Instant::now() >= due {
                (due, frames, stale) = (Instant::now() + period, frames + 1, true);
                self.running = self.attempt(V::advance)?.unwrap_or(false);
                let reply = self.owner.on_frame(frames)?;
                self.obey(reply);
            }
        }
        Ok(())
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        stop::check()?;
        if let Event::Key(key) = event {
            let reply = self.owner.on_key(key)?;
            if self.obey(reply) {
                return Ok(());
            }
        }
        match event {
            Event::Redraw => {}
            Event::Close | Event::Key(Key::Char('q') | Key::Escape) => self.over = true,
            Event::Key(Key::Char(' ')) => self.running = !self.running,
            _ => _ = self.attempt(|viewer, object| viewer.handle(object, event))?,
        }
        Ok(())
    }

    /// Does as a script's function asks, and says whether it asked anything.
    fn obey(&mut self, reply: Reply) -> bool {
        match reply {
            Reply::Pass => return false,
            Reply::Handled(message) => self.display.message = message,
            Reply::Quit => self.over = true,
        }
        true
    }

    /// Lets the viewer act. If it fails, the user is told; only a request to stop ends the session.
    fn attempt<R>(
        &mut self,
        act: impl FnOnce(&mut V, &mut V::Object) -> Result<R>,
    ) -> Result<Option<R>> {
        match self.owner.lend(|object| act(&mut self.viewer, object)) {
            Err(error) if !stop::requested() => {
                self.display.message = Some(format!("{error:#}"));
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}
