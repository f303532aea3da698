//! A page's latest records, bounded in number and in bytes, for each page and for all of them together.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

const MAX_RECORDS: usize = 1000;
const MAX_BYTES: usize = 2 << 20;
const MAX_BYTES_OF_ALL: usize = 5 << 20;

static BYTES_OF_ALL: AtomicUsize = AtomicUsize::new(0);
static BUFFERS: Mutex<Vec<Weak<dyn Shrink>>> = Mutex::new(Vec::new());

pub trait Record: Send + 'static {
    fn bytes(&self) -> usize;

    /// Minor records go first, so that a flood of them does not wash out an error.
    fn is_minor(&self) -> bool;
}

pub struct Buffer<T: Record>(Arc<Mutex<Records<T>>>);

pub struct Records<T: Record> {
    /// Oldest first.
    pub kept: VecDeque<T>,
    pub dropped: usize,
    bytes: usize,
}

trait Shrink: Send + Sync {
    fn bytes(&self) -> usize;
    fn shrink(&self);
}

impl<T: Record> Default for Buffer<T> {
    fn default() -> Self {
        let records = Arc::new(Mutex::new(Records { kept: VecDeque::new(), dropped: 0, bytes: 0 }));
        let mut buffers = BUFFERS.lock();
        buffers.retain(|buffer| buffer.strong_count() > 0);
        buffers.push(Arc::downgrade(&records) as Weak<dyn Shrink>);
        Self(records)
    }
}

impl<T: Record> Buffer<T> {
    pub fn read<R>(&self, look: impl FnOnce(&Records<T>) -> R) -> R {
        look(&self.0.lock())
    }

    pub fn write<R>(&self, change: impl FnOnce(&mut Records<T>) -> R) -> R {
        let result = {
            let records = &mut *self.0.lock();
            let result = change(records);
            records.trim(MAX_BYTES);
            result
        };
        if BYTES_OF_ALL.load(Relaxed) > MAX_BYTES_OF_ALL {
            let largest = BUFFERS.lock().iter().filter_map(Weak::upgrade).max_by_key(|buffer| buffer.bytes());
            largest.inspect(|buffer| buffer.shrink());
        }
        result
    }
}

impl<T: Record> Records<T> {
    pub fn push(&mut self, record: T) {
        self.account(0, record.bytes());
        self.kept.push_back(record);
    }

    pub fn change<R>(&mut self, index: usize, change: impl FnOnce(&mut T) -> R) -> R {
        let before = self.kept[index].bytes();
        let result = change(&mut self.kept[index]);
        self.account(before, self.kept[index].bytes());
        result
    }

    pub fn retain(&mut self, is_kept: impl FnMut(&T) -> bool) {
        self.kept.retain(is_kept);
        self.account(self.bytes, self.kept.iter().map(T::bytes).sum());
    }

    fn account(&mut self, freed: usize, taken: usize) {
        self.bytes = self.bytes + taken - freed;
        BYTES_OF_ALL.fetch_add(taken, Relaxed);
        BYTES_OF_ALL.fetch_sub(freed, Relaxed);
    }

    fn trim(&mut self, max_bytes: usize) {
        while self.kept.len() > MAX_RECORDS || self.bytes > max_bytes {
            let older_half = self.kept.iter().take(self.kept.len() / 2);
            let victim = older_half.into_iter().position(T::is_minor).unwrap_or(0);
            let Some(record) = self.kept.remove(victim) else { return };
            self.account(record.bytes(), 0);
            self.dropped += 1;
        }
    }
}

impl<T: Record> Drop for Records<T> {
    fn drop(&mut self) {
        self.account(self.bytes, 0);
    }
}

impl<T: Record> Shrink for Mutex<Records<T>> {
    fn bytes(&self) -> usize {
        self.lock().bytes
    }

    fn shrink(&self) {
        let records = &mut *self.lock();
        records.trim(records.bytes / 4 * 3);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Sized(usize, bool);

    impl Record for Sized {
        fn bytes(&self) -> usize {
            self.0
        }

        fn is_minor(&self) -> bool {
            self.1
        }
    }

    #[test]
    fn floods_stay_bounded_and_spare_what_matters() {
        let buffers: Vec<Buffer<Sized>> = (0..20).map(|_| Buffer::default()).collect();
        for buffer in &buffers {
            buffer.write(|records| records.push(Sized(100, false)));
            (0..3000).for_each(|count| buffer.write(|records| records.push(Sized(count * 7 % 9000, true))));
        }
        let held = |buffer: &Buffer<Sized>| buffer.read(|records| records.kept.iter().map(Sized::bytes).sum::<usize>());
        assert!(buffers.iter().map(held).sum::<usize>() <= MAX_BYTES_OF_ALL);
        for buffer in &buffers {
            buffer.read(|records| {
                assert!(!records.kept[0].is_minor() && records.kept.len() > 10);
                assert_eq!(records.kept.len() + records.dropped, 3001);
            });
        }
    }
}
