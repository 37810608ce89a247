//! The unit in which a large layer's memory is taken and given back.

use std::ops::Deref;

/// The words of a page. It is small enough to keep one open for each partition.
pub const PAGE_WORDS: usize = 1 << 11;

/// Some states, each as its key and then its row of values. The default has no room for any.
#[derive(Clone, Default)]
pub struct Page {
    words: Box<[u64]>,
    length: usize,
}

impl Page {
    pub fn with_room() -> Page {
        Page { words: vec![0; PAGE_WORDS].into(), length: 0 }
    }

    #[inline(always)]
    pub fn has_room(&self, words: usize) -> bool {
        self.length + words <= self.words.len()
    }

    /// Makes it longer by so many words, which the caller has to write.
    #[inline(always)]
    pub fn append(&mut self, words: usize) -> &mut [u64] {
        self.length += words;
        &mut self.words[self.length - words..self.length]
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }
}

impl Deref for Page {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        &self.words[..self.length]
    }
}
