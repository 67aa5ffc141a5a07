//! Copies between the host and a device, through staging buffers that are reused.
//!
//! A large copy goes in chunks, so that the device moves one while the host's threads move another.

use std::collections::VecDeque;
use std::mem::MaybeUninit;
use std::sync::Mutex;

use wgpu::{BufferUsages as Usage, MapMode, WriteOnly};

use super::batch::MAX_INLINE_UPLOAD;
use super::wait::{CAN_BLOCK, Mapping, Waiting, blocking};
use super::{Buffer, Gpu, Serial, fault, lock};
use ufunc_plan::Result;

const CHUNK: u64 = 16 << 20;

/// How many chunks of one copy are under way at once, and how many staging buffers are kept.
const DEPTH: usize = 3;

/// What one thread copies at a time.
const SHARE: usize = 1 << 20;

/// Calls a task a given number of times, on as many of the host's threads as it likes.
pub type Threads = fn(usize, &(dyn Fn() + Sync));

/// The [`Threads`] that use only the calling one.
pub fn one_thread(count: usize, task: &(dyn Fn() + Sync)) {
    (0..count).for_each(|_| task());
}

/// Idle staging buffers, each with the last batch that uses it.
#[derive(Default)]
pub(super) struct Staging {
    uploads: Mutex<VecDeque<(wgpu::Buffer, Serial)>>,
    downloads: Mutex<Vec<wgpu::Buffer>>,
}

impl Staging {
    pub fn clear(&self) {
        lock(&self.uploads).clear();
        lock(&self.downloads).clear();
    }
}

impl Gpu {
    /// Writes `bytes` at the start of `target`, and anything into the rest of their last word.
    pub fn upload(&self, bytes: &[u8], target: &Buffer, threads: Threads) -> Result<()> {
        if bytes.len() <= MAX_INLINE_UPLOAD {
            return self
                .queue
                .push(|batch| batch.upload(bytes, (target.raw().clone(), 0)))
                .map(drop);
        }
        if !CAN_BLOCK {
            // This takes effect before the open batch, which may still use the buffer's old contents.
            self.queue.flush()?;
            let (words, rest) = bytes.split_at(bytes.len() / 4 * 4 - 4);
            self.queue.raw.write_buffer(target.raw(), 0, words);
            let target = (target.raw().clone(), words.len() as u64);
            return self.queue.push(|batch| batch.upload(rest, target)).map(drop);
        }
        let (device, chunk_size) = (&self.queue.device, self.chunk_size());
        for (index, chunk) in bytes.chunks(chunk_size as usize).enumerate() {
            let staging = self.idle_upload_buffer()?;
            let len = (chunk.len() as u64).next_multiple_of(4);
            let mapping = Mapping::start(device, staging, len, MapMode::Write)?;
            let ((), staging) = mapping.visit(device, |slice| {
                copy_in(chunk, slice.get_mapped_range_mut()?.slice(..chunk.len()), threads);
                Ok(())
            })?;
            let target = (target.raw().clone(), index as u64 * chunk_size);
            let serial = self.queue.push(|batch| batch.copy((staging.clone(), 0), target, len))?;
            self.queue.flush()?;
            let mut idle = lock(&self.staging.uploads);
            if idle.len() < DEPTH {
                idle.push_back((staging, serial));
            }
        }
        Ok(())
    }

    /// Waits for all calls so far, and fills `target` from byte `start` of `source`.
    pub async fn download(
        &self,
        source: &Buffer,
        start: usize,
        target: &mut [MaybeUninit<u8>],
        threads: Threads,
        waiting: Waiting,
    ) -> Result<()> {
        // Copies move whole words, so a chunk leaves room for the start of its first.
        let (device, skipped) = (&self.queue.device, start % 4);
        let chunk_size = self.chunk_size() as usize - 4;
        let mut chunks = target.chunks_mut(chunk_size).zip((start - skipped..).step_by(chunk_size));
        let mut under_way = VecDeque::new();
        loop {
            for (chunk, offset) in chunks.by_ref().take(DEPTH - under_way.len()) {
                let staging = self.idle_download_buffer()?;
                let len = (skipped + chunk.len()).next_multiple_of(4) as u64;
                let source = (source.raw().clone(), offset as u64);
                self.queue.push(|batch| batch.copy(source, (staging.clone(), 0), len))?;
                let serial = self.queue.flush()?;
                let mapping = Mapping::start(device, staging, len, MapMode::Read)?;
                under_way.push_back((chunk, mapping, serial));
            }
            let Some((chunk, mapping, serial)) = under_way.pop_front() else { return Ok(()) };
            self.queue.reach(serial, waiting).await?;
            let unchecked = *source.unchecked();
            self.queue.check_status(serial, unchecked)?;
            mapping.ready().await;
            let ((), staging) = mapping.visit(device, |slice| {
                copy_out(&slice.get_mapped_range()?[skipped..][..chunk.len()], chunk, threads);
                Ok(())
            })?;
            let mut idle = lock(&self.staging.downloads);
            if idle.len() < DEPTH {
                idle.push(staging);
            }
        }
    }

    /// As [`Gpu::download`], into values that exist, on this thread.
    pub fn read<T: bytemuck::Pod>(
        &self,
        source: &Buffer,
        start: usize,
        target: &mut [T],
    ) -> Result<()> {
        blocking(self.read_when(source, start, target, Waiting::Block))
    }

    pub(super) async fn read_when<T: bytemuck::Pod>(
        &self,
        source: &Buffer,
        start: usize,
        target: &mut [T],
        waiting: Waiting,
    ) -> Result<()> {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(target);
        // SAFETY: the layouts are equal, and `download` writes only initialised bytes.
        let bytes = unsafe { &mut *(std::ptr::from_mut(bytes) as *mut [MaybeUninit<u8>]) };
        self.download(source, start, bytes, one_thread, waiting).await
    }

    fn chunk_size(&self) -> u64 {
        CHUNK.min(self.limits.max_buffer_size / 4 * 4)
    }

    fn idle_upload_buffer(&self) -> Result<wgpu::Buffer> {
        let mut idle = lock(&self.staging.uploads);
        let complete = idle.len() == DEPTH;
        let oldest = idle.pop_front_if(|(_, serial)| complete || self.queue.has_finished(*serial));
        drop(idle);
        match oldest {
            Some((staging, serial)) => self.queue.wait(serial).map(|()| staging),
            None => self.staging_buffer(Usage::MAP_WRITE | Usage::COPY_SRC),
        }
    }

    fn idle_download_buffer(&self) -> Result<wgpu::Buffer> {
        let idle = lock(&self.staging.downloads).pop();
        idle.map_or_else(|| self.staging_buffer(Usage::MAP_READ | Usage::COPY_DST), Ok)
    }

    fn staging_buffer(&self, usage: Usage) -> Result<wgpu::Buffer> {
        Ok(fault::create_buffer(&self.queue.device, self.chunk_size(), usage)?)
    }
}

fn copy_in(source: &[u8], mut target: WriteOnly<'_, [u8]>, threads: Threads) {
    let shares =
        source.chunks(SHARE).filter_map(|share| Some((share, target.split_off(..share.len())?)));
    in_parallel(threads, source.len(), shares, |(share, mut target)| target.copy_from_slice(share));
}

fn copy_out(source: &[u8], target: &mut [MaybeUninit<u8>], threads: Threads) {
    let shares = source.chunks(SHARE).zip(target.chunks_mut(SHARE));
    in_parallel(threads, source.len(), shares, |(share, target)| {
        _ = target.write_copy_of_slice(share)
    });
}

/// Copies the shares of `bytes` bytes.
fn in_parallel<S>(
    threads: Threads,
    bytes: usize,
    shares: impl Iterator<Item = S> + Send,
    copy: impl Fn(S) + Sync,
) {
    let shares = Mutex::new(shares);
    threads(bytes.div_ceil(SHARE), &|| {
        let share = lock(&shares).next();
        share.into_iter().for_each(&copy);
    });
}
