//! What `write_npy` does to the thing that its path names.

use std::fs::{self, File, Permissions};
use std::io::{Read, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use ufunc_runtime::{Array, Error};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("npy_targets").join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn write(values: &[i32], path: impl AsRef<Path>) -> Result<(), Error> {
    Array::from_vec(values.to_vec(), &[values.len()])?.write_npy(path)
}

fn read(path: impl AsRef<Path>) -> Vec<i32> {
    Array::read_npy(path).unwrap().to_vec().unwrap()
}

fn entries(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn symbolic_links_stay_and_their_target_is_written() -> Outcome {
    let folder = empty_folder("symbolic");
    fs::create_dir(folder.join("data"))?;
    symlink("data/middle.npy", folder.join("link.npy"))?;
    symlink("real.npy", folder.join("data/middle.npy"))?;
    // The links dangle at first.
    for values in [[1, 2], [3, 4]] {
        write(&values, folder.join("link.npy"))?;
        assert_eq!(read(folder.join("data/real.npy")), values);
        assert!(
            folder.join("link.npy").is_symlink() && folder.join("data/middle.npy").is_symlink()
        );
    }
    assert_eq!((entries(&folder), entries(&folder.join("data"))), (2, 2));

    symlink("loop.npy", folder.join("loop.npy"))?;
    assert!(matches!(write(&[1], folder.join("loop.npy")), Err(Error::File { .. })));
    assert!(folder.join("loop.npy").is_symlink());
    Ok(())
}

#[test]
fn hard_links_see_the_new_contents() -> Outcome {
    let folder = empty_folder("hard");
    let [one, other, fresh] = ["one", "other", "fresh"].map(|name| folder.join(name));
    write(&[1, 2], &one)?;
    fs::hard_link(&one, &other)?;
    for values in [&[3, 4, 5][..], &[6]] {
        write(values, &one)?;
        write(values, &fresh)?;
        assert_eq!(fs::read(&other)?, fs::read(&fresh)?);
    }
    Ok(())
}

#[test]
fn a_descriptor_sees_the_new_contents() -> Outcome {
    let path = empty_folder("descriptor").join("a.npy");
    let mut file = File::options().read(true).write(true).create_new(true).open(&path)?;
    write(&[1, 2], format!("/dev/fd/{}", file.as_raw_fd()))?;
    let mut seen = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut seen)?;
    assert_eq!((seen, read(&path)), (fs::read(&path)?, vec![1, 2]));
    Ok(())
}

#[test]
fn the_mode_and_the_owner_stay() -> Outcome {
    let folder = empty_folder("mode");
    let path = folder.join("a.npy");
    write(&[0], &path)?;
    assert_eq!(path.metadata()?.mode(), File::create(folder.join("plain"))?.metadata()?.mode());

    // Only root can give a file away. For others, the owner to keep is themselves.
    _ = chown(&path, Some(1), Some(2));
    let before = path.metadata()?;
    for mode in [0o600, 0o666, 0o750] {
        fs::set_permissions(&path, Permissions::from_mode(mode))?;
        write(&[mode as i32], &path)?;
        let after = path.metadata()?;
        assert_eq!((after.mode() & 0o7777, read(&path)), (mode, vec![mode as i32]));
        assert_eq!((after.uid(), after.gid()), (before.uid(), before.gid()));
    }
    Ok(())
}

#[test]
fn the_files_permission_decides_and_not_the_folders() -> Outcome {
    let folder = empty_folder("permission");
    let path = folder.join("a.npy");
    write(&[1], &path)?;
    fs::set_permissions(&folder, Permissions::from_mode(0o555))?;
    let written = write(&[2], &path);
    fs::set_permissions(&folder, Permissions::from_mode(0o755))?;
    written?;

    fs::set_permissions(&path, Permissions::from_mode(0o444))?;
    // Root may write to any file.
    let may_write = File::options().write(true).open(&path).is_ok();
    assert_eq!(write(&[3], &path).is_ok(), may_write);
    assert_eq!(read(&path), [if may_write { 3 } else { 2 }]);
    Ok(())
}

/// A FIFO cannot be synced, so this also stands for the file systems that cannot.
#[test]
fn a_fifo_carries_the_array() -> Outcome {
    let path = empty_folder("fifo").join("a.npy");
    assert!(Command::new("mkfifo").arg(&path).status()?.success());
    let values: Vec<i32> = (0..100_000).collect();
    let reader = thread::spawn({
        let path = path.clone();
        move || read(path)
    });
    write(&values, &path)?;
    assert!(path.metadata()?.file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), values);
    Ok(())
}

#[test]
fn the_longest_names_work() -> Outcome {
    let folder = empty_folder("long");
    for length in [250, 255] {
        let path = folder.join("n".repeat(length));
        for values in [[1], [2]] {
            write(&values, &path)?;
            assert_eq!(read(&path), values);
        }
    }
    assert!(matches!(write(&[1], folder.join("n".repeat(256))), Err(Error::File { .. })));
    assert_eq!(entries(&folder), 2);
    Ok(())
}

/// The test runs itself again under a limit on the size of files, which fails each write midway.
#[test]
fn a_write_that_fails_midway_changes_nothing() -> Outcome {
    const FOLDER: &str = "UFUNC_TEST_LIMITED_FOLDER";
    if let Some(folder) = env::var_os(FOLDER) {
        for name in ["plain", "symbolic", "hard", "new"] {
            let error = write(&[7; 100_000], Path::new(&folder).join(name)).unwrap_err();
            assert!(error.to_string().contains("too large"), "{error}");
        }
        return Ok(());
    }
    let folder = empty_folder("midway");
    write(&[1, 2], folder.join("plain"))?;
    symlink("plain", folder.join("symbolic"))?;
    write(&[3, 4], folder.join("hard"))?;
    fs::hard_link(folder.join("hard"), folder.join("other"))?;
    let contents = || ["plain", "hard"].map(|name| fs::read(folder.join(name)).unwrap());
    let before = contents();

    let child = Command::new("sh")
        .args(["-c", r#"trap "" XFSZ; ulimit -f 16; exec "$0" fails_midway"#])
        .arg(env::current_exe()?)
        .env(FOLDER, &folder)
        .output()?;
    let printed = String::from_utf8(child.stdout)?;
    assert!(child.status.success() && printed.contains(" 1 passed"), "{printed}");
    assert_eq!((contents(), entries(&folder)), (before, 4));
    Ok(())
}
