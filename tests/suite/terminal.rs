//! The binary in a pseudo-terminal, with an emulator to show what a user would see.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::support::{Home, PATIENCE, is_windows, wait_until};

fn size(cells: u16) -> std::num::NonZeroU16 {
    cells.try_into().unwrap()
}

pub struct Terminal {
    pub master: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    /// The emulator, and every byte that it was sent.
    seen: Arc<Mutex<(vt100::Parser, Vec<u8>)>>,
}

impl Terminal {
    /// 100 columns by 40 rows.
    pub fn open(home: &Home, arguments: &[&str]) -> Self {
        Self::running(&home.command(arguments))
    }

    /// Takes the program, arguments, folder and environment of a [`Home::command`].
    pub fn running(model: &std::process::Command) -> Self {
        let pty = portable_pty::native_pty_system()
            .openpty(PtySize { rows: 40, cols: 100, ..PtySize::default() })
            .unwrap();
        let mut command = CommandBuilder::new(model.get_program());
        command.args(model.get_args());
        command.cwd(model.get_current_dir().unwrap());
        command.env_clear();
        model
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)))
            .for_each(|(name, value)| command.env(name, value));
        if is_windows() {
            // Wine's console takes an escape sequence for text, and so loses the cursor's place.
            command.env("NO_COLOR", "1");
        }
        let child = pty.slave.spawn_command(command).unwrap();

        let seen = Arc::new(Mutex::new((vt100::Parser::new(size(40), size(100), 0), Vec::new())));
        let (mut reader, shared) = (pty.master.try_clone_reader().unwrap(), seen.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let (parser, bytes) = &mut *shared.lock().unwrap();
                parser.process(&buffer[..count]);
                bytes.extend(&buffer[..count]);
            }
        });
        Self { keys: pty.master.take_writer().unwrap(), master: pty.master, child, seen }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn screen(&self) -> vt100::Screen {
        self.seen.lock().unwrap().0.screen().clone()
    }

    pub fn text(&self) -> String {
        self.screen().contents()
    }

    /// All that the program has written, escape codes included.
    pub fn bytes(&self) -> Vec<u8> {
        self.seen.lock().unwrap().1.clone()
    }

    #[track_caller]
    pub fn wait_for(
        &mut self,
        what: &str,
        condition: impl Fn(&vt100::Screen) -> bool,
    ) -> &mut Self {
        let start = Instant::now();
        while !condition(&self.screen()) {
            assert!(
                start.elapsed() < PATIENCE,
                "waited in vain for {what:?}; the screen has:\n{}",
                self.text()
            );
            std::thread::sleep(Duration::from_millis(5));
        }
        self
    }

    /// Waits until the screen shows `part`.
    #[track_caller]
    pub fn expect(&mut self, part: &str) -> &mut Self {
        self.wait_for(part, |screen| screen.contents().contains(part))
    }

    pub fn resize(&mut self, rows: u16, cols: u16) {
        self.seen.lock().unwrap().0.screen_mut().set_size(size(rows), size(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    /// Whether keys reach the program as they are typed, rather than a line at a time.
    pub fn is_raw(&self) -> bool {
        self.master.get_termios().unwrap().local_flags.bits() & libc::ICANON == 0
    }

    pub fn process(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    /// Waits for the program to end, and returns its exit status.
    #[track_caller]
    pub fn status(&mut self) -> u32 {
        wait_until(|| self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            crate::support::signal(self.process(), "KILL");
            _ = self.child.wait();
        }
    }
}
