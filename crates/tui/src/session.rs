//! Holds the terminal, feeds the inbox its keys and news, and gives the terminal back however that ends.

use std::io;
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::execute;
use signal_hook::consts::TERM_SIGNALS;

use crate::Setting;
use crate::cards::Cards;
use crate::draw::{Places, draw};
use crate::inbox::Inbox;
use crate::keys::Request;

const POLL: Duration = Duration::from_millis(100);
/// Ages and snoozes move on although the store does not.
const RELOAD_INTERVAL: Duration = Duration::from_secs(30);

struct Screen(DefaultTerminal);

impl Screen {
    fn take() -> io::Result<Self> {
        let screen = Self(ratatui::try_init()?);
        execute!(io::stdout(), EnableBracketedPaste)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn give_back() {
    // These fail only if the terminal is gone.
    execute!(io::stdout(), DisableBracketedPaste).ok();
    ratatui::try_restore().ok();
}

/// Runs until the person quits, or a signal asks it to end.
pub fn run(setting: &Setting) -> io::Result<()> {
    let [is_ended, has_hung_up] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::clone(&has_hung_up))?;
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&is_ended))?;
    }
    let (refresh, (news, received), (running, stopped)) = (setting.refresh, mpsc::channel(), mpsc::channel::<()>());
    thread::scope(|scope| {
        scope.spawn(move || {
            while stopped.try_recv() == Err(mpsc::TryRecvError::Empty) {
                // Crossterm reads a terminal that has gone for ever, so the other thread cannot end the program.
                if has_hung_up.load(Ordering::Relaxed) {
                    give_back();
                    process::exit(1);
                }
                refresh().and_then(|warnings| news.send(warnings).ok());
            }
        });
        let _running = running;
        serve(setting, &received, &is_ended)
    })
}

fn serve(setting: &Setting, news: &mpsc::Receiver<Vec<String>>, is_ended: &AtomicBool) -> io::Result<()> {
    let (mut screen, mut inbox, mut places) = (Screen::take()?, Inbox::default(), Places::default());
    let (mut loaded, mut is_drawn) = (None::<(Option<i64>, Instant)>, false);
    // A long list takes a while to read, so its start is drawn first.
    let previewed = inbox.preview(setting, Instant::now());
    inbox.report(previewed);
    inbox.load_context(setting);
    screen.0.draw(|frame| draw(frame, &mut inbox, &mut places, setting))?;
    inbox.cards = Cards::default();
    while !is_ended.load(Ordering::Relaxed) {
        let warnings = news.try_iter().last();
        let is_outdated = |(version, at): (_, Instant)| {
            warnings.is_some() && (version != setting.engine.version().ok() || at.elapsed() > RELOAD_INTERVAL)
        };
        if loaded.is_none_or(is_outdated) {
            (loaded, is_drawn) = (Some((setting.engine.version().ok(), Instant::now())), false);
            let reloaded = inbox.reload(setting, Instant::now());
            inbox.report(reloaded);
        }
        if let Some(warnings) = warnings.filter(|warnings| *warnings != inbox.warnings) {
            (inbox.warnings, is_drawn) = (warnings, false);
        }
        if !std::mem::replace(&mut is_drawn, true) {
            inbox.load_context(setting);
            screen.0.draw(|frame| draw(frame, &mut inbox, &mut places, setting))?;
        }
        if !event::poll(POLL)? {
            continue;
        }
        is_drawn = false;
        let Some(request) = inbox.take(&event::read()?, setting, Instant::now()) else { continue };
        drop(screen);
        match request {
            Request::Quit => return Ok(()),
            Request::Suspend => suspend()?,
            Request::Open(id) => {
                inbox.tell((setting.open)(&id));
                // A Ctrl-C meanwhile was meant for the agent.
                is_ended.store(false, Ordering::Relaxed);
            }
        }
        screen = Screen::take()?;
    }
    Ok(())
}

fn suspend() -> io::Result<()> {
    #[cfg(unix)]
    signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?;
    Ok(())
}
