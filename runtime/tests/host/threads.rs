//! Threads change nothing but the time.

use ufunc_runtime::{Array, ArrayView, Error, Out, Slice, num_threads, set_num_threads};

use crate::Outcome;
use crate::ufuncs::mix;

const SIDE: usize = 700;

/// Several large calls, each enough for a few threads, as one list of results.
fn large_calls() -> Result<Vec<Vec<i64>>, Error> {
    let values = Vec::from_iter(0..(SIDE * SIDE) as i64);
    let matrix = ArrayView::from_slice(&values, &[SIDE, SIDE])?;
    let (row, mask) =
        (matrix.index_axis(0, 1)?, Vec::from_iter((0..SIDE).map(|index| index % 3 == 0)));
    let (mut first, mut second) = mix(&matrix, &matrix, &matrix)?;
    let mut results = vec![first.to_vec()?];
    mix::with(Out(1), matrix.transpose(), &row).run_into((&mut first, &mut second))?;
    let backwards = matrix.slice([Slice::ALL.step(-1)])?;
    mix::with(Out(0), backwards, 3).mask(&mask).run_into((&mut first, &mut second))?;
    results.extend([first.to_vec()?, second.to_vec()?]);
    Ok(results)
}

fn pool_is_running() -> bool {
    let Ok(tasks) = std::fs::read_dir("/proc/self/task") else { return true };
    let mut names =
        tasks.filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("comm")).ok());
    names.any(|name| name.starts_with("ufunc-"))
}

/// One test, since the number of threads belongs to the process.
#[test]
fn results_are_the_same_on_any_threads() -> Outcome {
    set_num_threads(1);
    let alone = large_calls()?;
    assert!(alone[0].iter().copied().eq((0..(SIDE * SIDE) as i64).map(|value| 7 * value)));
    for count in [5, 2] {
        set_num_threads(count);
        assert_eq!(num_threads(), count);
        assert!(large_calls()? == alone, "{count} threads");
        assert!(pool_is_running());
    }
    let own_pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert!(own_pool.install(large_calls)? == alone);
    #[cfg(unix)]
    assert!(in_forked_child(
        || large_calls().is_ok_and(|found| found == alone) && pool_is_running()
    ));
    set_num_threads(0);
    Ok(())
}

#[cfg(unix)]
fn in_forked_child(check: impl FnOnce() -> bool) -> bool {
    let mut status = -1;
    // SAFETY: the child runs only `check`, and an alarm ends it if that hangs.
    unsafe {
        match libc::fork() {
            0 => {
                libc::alarm(120);
                libc::_exit(i32::from(!check()))
            }
            child => libc::waitpid(child, &mut status, 0),
        };
    }
    status == 0
}

#[test]
fn arrays_and_views_cross_threads() {
    fn assert_shareable<T: Send + Sync>() {}
    assert_shareable::<(
        Array,
        ArrayView<'_>,
        ufunc_runtime::ArrayViewMut<'_>,
        ufunc_runtime::Call<'_>,
        Error,
    )>();
}
