//! Writing to what a path names, so that a failure leaves an older regular file as it was.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

/// The most symbolic links in a row that Linux follows.
const MAX_LINKS: usize = 40;

/// Makes `parts`, end to end, the contents of the file at `path`.
pub(super) fn save(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    // Opening refuses what may not be written, which a rename alone would replace.
    let mut file = match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let target = link_chain(path).last().unwrap_or_else(|| path.to_owned());
            let mut partial = Partial::beside(&target, None)?;
            write_and_sync(&mut partial.file, parts)?;
            return fs::rename(&partial.path, target);
        }
        opened => opened?,
    };
    let old = file.metadata()?;
    if !old.is_file() {
        return write_and_sync(&mut file, parts);
    }
    drop(file);
    if let Some(target) = only_name(path, &old)
        && let Ok(mut partial) = Partial::beside(&target, Some(&old))
    {
        write_and_sync(&mut partial.file, parts)?;
        // A file that is a mount point can be written, but not replaced.
        if fs::rename(&partial.path, target).is_ok() {
            return Ok(());
        }
    }
    overwrite(path, parts)
}

/// `path`, then where each symbolic link leads. The last need not exist.
fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS + 1)
}

/// The name to replace, unless the file is also reached by a hard link or, as with `/dev/stdout`,
/// by a descriptor. Those would keep the old contents.
fn only_name(
    path: &Path,
    #[cfg_attr(not(unix), expect(unused))] old: &Metadata,
) -> Option<PathBuf> {
    #[cfg(unix)]
    if old.nlink() != 1 {
        return None;
    }
    let is_descriptor = |name: PathBuf| name.starts_with("/dev/fd") || name.starts_with("/proc");
    if link_chain(path).any(is_descriptor) { None } else { link_chain(path).last() }
}

/// A new file that is removed unless it has been renamed.
struct Partial {
    file: File,
    path: PathBuf,
}

impl Partial {
    /// An empty file in the folder of `target`, with the owner, group and mode of `old`.
    fn beside(target: &Path, old: Option<&Metadata>) -> io::Result<Partial> {
        static COUNT: AtomicU64 = AtomicU64::new(0);

        let mut options = File::options();
        options.write(true).create_new(true);
        // Whoever opened it before its mode is set could read it afterwards.
        #[cfg(unix)]
        options.mode(if old.is_some() { 0o600 } else { 0o666 });
        let partial = loop {
            // The target's name is left out, since it may be as long as a name can be.
            let count = COUNT.fetch_add(1, Ordering::Relaxed);
            let path = target.with_file_name(format!(".{}-{count}.partial", std::process::id()));
            match options.open(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                opened => break Partial { file: opened?, path },
            }
        };
        if let Some(old) = old {
            #[cfg(unix)]
            fchown(&partial.file, Some(old.uid()), Some(old.gid()))?;
            partial.file.set_permissions(old.permissions())?;
        }
        Ok(partial)
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

/// Writes over a regular file in place, and puts its bytes back if that fails.
fn overwrite(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let old_len = file.metadata()?.len();
    let new_len = parts.iter().map(|part| part.len() as u64).sum();
    let mut covered = Vec::new();
    Read::take(&file, new_len).read_to_end(&mut covered)?;
    file.rewind()?;
    write_and_sync(&mut file, parts).and_then(|()| file.set_len(new_len)).inspect_err(|_| {
        _ = file.set_len(old_len);
        _ = file.rewind().and_then(|()| write_and_sync(&mut file, &[&covered]));
    })
}

/// Syncing brings out the errors that a file system reports late, such as a full disk.
fn write_and_sync(file: &mut File, parts: &[&[u8]]) -> io::Result<()> {
    parts.iter().try_for_each(|part| file.write_all(part))?;
    file.sync_all().or_else(|error| if cannot_sync(&error) { Ok(()) } else { Err(error) })
}

/// Whether `error` says only that there is no syncing here, as on pipes and some network mounts.
fn cannot_sync(error: &io::Error) -> bool {
    #[cfg(unix)]
    const CODES: &[i32] = &[libc::ENOTSUP, libc::ENOTTY];
    /// Windows' `ERROR_INVALID_FUNCTION` and `ERROR_NOT_SUPPORTED`.
    #[cfg(not(unix))]
    const CODES: &[i32] = &[1, 50];

    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported)
        || error.raw_os_error().is_some_and(|code| CODES.contains(&code))
}
