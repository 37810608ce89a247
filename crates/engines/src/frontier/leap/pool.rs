//! The pages of a packed layer. They are used again and again, and counted against the cap on memory.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use quadrille_model::diagnostic::{Error, Result, Stop};
use quadrille_run::machine::prefetch;

use crate::frontier::page::{PAGE_WORDS, Page};

/// There can be more open pages than the processor follows by itself.
const WORDS_AHEAD: usize = 16;

pub struct Pool {
    free: Mutex<Vec<Page>>,
    /// What the pages and the workers take, and what they may.
    bytes: AtomicUsize,
    room: usize,
}

impl Pool {
    /// With some pages that are free, and `used` that are not.
    pub fn new(free: Vec<Page>, used: usize, room: usize) -> Pool {
        let bytes = AtomicUsize::new(8 * PAGE_WORDS * (free.len() + used));
        Pool { free: Mutex::new(free), bytes, room }
    }

    pub fn into_free(self) -> Vec<Page> {
        self.free.into_inner().expect("no worker panics")
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Counts more memory, and fails if there is no room for it.
    pub fn claim(&self, bytes: usize) -> Result<()> {
        if self.bytes.fetch_add(bytes, Relaxed) + bytes > self.room {
            return Err(Error::stopped(Stop::Memory, "there is no room for the states"));
        }
        Ok(())
    }

    pub fn take(&self) -> Result<Page> {
        if let Some(page) = self.free.lock().expect("no worker panics").pop() {
            return Ok(page);
        }
        self.claim(8 * PAGE_WORDS)?;
        Ok(Page::with_room())
    }

    pub fn give_back(&self, mut page: Page) {
        page.clear();
        self.free.lock().expect("no worker panics").push(page);
    }
}

/// Pages that are being filled.
#[derive(Default)]
pub struct Shelf {
    full: Vec<Page>,
    open: Page,
}

impl Shelf {
    /// The words for one more state, which the caller has to write.
    #[inline(always)]
    pub fn append(&mut self, words: usize, pool: &Pool) -> Result<&mut [u64]> {
        if !self.open.has_room(words) {
            self.replace_open(pool)?;
        }
        let own = self.open.append(words);
        prefetch(own, WORDS_AHEAD);
        Ok(own)
    }

    #[cold]
    fn replace_open(&mut self, pool: &Pool) -> Result<()> {
        let full = std::mem::replace(&mut self.open, pool.take()?);
        self.full.extend(Some(full).filter(|page| !page.is_empty()));
        Ok(())
    }

    pub fn into_pages(self) -> impl Iterator<Item = Page> {
        self.full.into_iter().chain(Some(self.open).filter(|page| !page.is_empty()))
    }
}
