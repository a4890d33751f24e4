//! Sets up the terminal, and restores it however the jam ends.

use std::{
    io::{self, stdout},
    mem::ManuallyDrop,
    panic,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver},
    },
    thread,
    time::{Duration, Instant},
};

use ratatui::{
    DefaultTerminal, Frame,
    backend::CrosstermBackend,
    crossterm::{
        cursor,
        event::{self, Event, KeyboardEnhancementFlags},
        execute, terminal,
    },
};

static NEEDS_RESTORE: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    /// This is never dropped, because its `drop` panics once the terminal has hung up.
    screen: ManuallyDrop<DefaultTerminal>,
    input: Receiver<io::Result<(Event, Instant)>>,
    signalled: Arc<AtomicBool>,
    /// True if the terminal reports key releases.
    pub reports_releases: bool,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let signalled = Arc::default();
        crate::signals::catch(&signalled)?;
        let report_panic = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));

        let screen = ManuallyDrop::new(DefaultTerminal::new(CrosstermBackend::new(stdout()))?);
        let (sender, input) = mpsc::channel();
        let mut this = Self { screen, input, signalled, reports_releases: cfg!(windows) };
        NEEDS_RESTORE.store(true, Ordering::SeqCst);
        terminal::enable_raw_mode()?;
        execute!(stdout(), terminal::EnterAlternateScreen, event::EnableFocusChange)?;
        // If the terminal lacks bracketed paste, pasted text just arrives as key presses.
        let _ = execute!(stdout(), event::EnableBracketedPaste);
        if terminal::supports_keyboard_enhancement().unwrap_or(false) {
            let flags = KeyboardEnhancementFlags::all();
            execute!(stdout(), event::PushKeyboardEnhancementFlags(flags))?;
            this.reports_releases = true;
        }
        // Input is read on its own thread, so that a key is timed when it arrives and not when a
        // frame is finished.
        let timed = || event::read().map(|event| (event, Instant::now()));
        thread::spawn(move || while sender.send(timed()).is_ok() {});
        Ok(this)
    }

    /// Returns true if a signal, or a panic on another thread, has ended the jam.
    pub fn is_closing(&self) -> bool {
        self.signalled.load(Ordering::SeqCst) || !NEEDS_RESTORE.load(Ordering::SeqCst)
    }

    /// Waits up to `within` for the next event, and returns it with its time.
    pub fn next(&self, within: Duration) -> io::Result<Option<(Event, Instant)>> {
        self.input.recv_timeout(within).ok().transpose()
    }

    /// Draws a frame. Control and bidirectional characters become `?`, so that no text can send
    /// commands to the terminal or reorder a line.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let is_control_code = |c: char| {
            c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        self.screen.draw(|frame| {
            draw(frame);
            for cell in &mut frame.buffer_mut().content {
                if cell.symbol().contains(is_control_code) {
                    cell.set_char('?');
                }
            }
        })?;
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Restores the terminal. Each step's error is ignored, because the terminal may lack that feature
/// or be gone.
fn restore() {
    if NEEDS_RESTORE.swap(false, Ordering::SeqCst) {
        let _ = execute!(stdout(), event::PopKeyboardEnhancementFlags);
        let _ = execute!(stdout(), event::DisableBracketedPaste);
        let _ = execute!(stdout(), event::DisableFocusChange);
        let _ = execute!(stdout(), terminal::LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}
