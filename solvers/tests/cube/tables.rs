//! The cached tables, and what becomes of damaged ones.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use gradebench_solvers::cube::{State, TableError};
use tempfile::TempDir;

use super::*;

const BOUNDS: &str = "cube-bounds-v2.table";
const SEARCH: &str = "cube-search-v3.table";

/// Where the tests' shared cache has this table.
fn shared(name: &str) -> PathBuf {
    LazyLock::force(&SOLVER);
    Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("cube-tables")
        .join(name)
}

/// A cache with the solver's tables, and the path of the one called `name`. That one is a copy, free to be spoilt.
fn private_cache(name: &str) -> (TempDir, Cache, PathBuf) {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (copy, other) = (
        folder.path().join(name),
        if name == BOUNDS { SEARCH } else { BOUNDS },
    );
    fs::copy(shared(name), &copy).unwrap();
    fs::hard_link(shared(other), folder.path().join(other)).unwrap();
    let cache = Cache::new(folder.path().to_owned());
    (folder, cache, copy)
}

fn writable(path: &Path) -> fs::File {
    fs::File::options().write(true).open(path).unwrap()
}

fn states(cache: &Cache) -> Vec<State> {
    cache
        .verify(&threads(1))
        .unwrap()
        .iter()
        .map(|file| file.state)
        .collect()
}

#[test]
fn a_change_to_the_tables_comes_with_a_new_version() {
    let checksums = [BOUNDS, SEARCH].map(shared).map(|path| {
        let mut checksum = [0; 4];
        fs::File::open(path)
            .unwrap()
            .read_exact_at(&mut checksum, 20)
            .unwrap();
        u32::from_le_bytes(checksum)
    });
    assert_eq!(checksums, [0x1634_dd6f, 0x258d_fa19]);
}

#[test]
fn a_flawed_table_of_bounds_is_rebuilt_once() {
    let (folder, cache, bounds) = private_cache(BOUNDS);
    let flaws: [(State, fn(fs::File)); 3] = [
        (State::Incomplete, |file| file.set_len(5000).unwrap()),
        (State::Stale, |file| file.write_all_at(&[99], 16).unwrap()),
        (State::Damaged, |file| {
            file.write_all_at(&[255], 1_000_000).unwrap()
        }),
    ];
    for (state, flaw) in flaws {
        flaw(writable(&bounds));
        assert_eq!(states(&cache), [state, State::Verified]);
        fs::write(bounds.with_added_extension("partial-killed"), "half").unwrap();
        fs::write(folder.path().join("cube-bounds-v1.table"), "stale").unwrap();
        let (_, warnings, notices) = listening(|control| {
            std::thread::scope(|scope| {
                scope.spawn(|| Solver::open(&cache, control).unwrap());
                Solver::open(&cache, control).unwrap();
            })
        });
        assert_eq!(
            (warnings.len(), notices.len()),
            (1, 1),
            "{warnings:?} {notices:?}"
        );
        assert_eq!(states(&cache), [State::Verified; 2]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}

#[test]
fn a_damaged_search_table_gives_right_answers_and_is_repaired() {
    let (_folder, cache, search) = private_cache(SEARCH);
    let (file, length) = (writable(&search), fs::metadata(&search).unwrap().len());
    let mut noise = vec![0; 1 << 20];
    rand_chacha::ChaCha8Rng::seed_from_u64(1).fill_bytes(&mut noise);
    let overwrite = |stride| {
        for offset in (4096..length - noise.len() as u64).step_by(stride * noise.len()) {
            file.write_all_at(&noise, offset).unwrap();
        }
        let solver = Solver::open(&cache, &threads(1)).unwrap();
        let solve_all = |control: &Control<'_>| {
            for cube in (0..5).map(uniform) {
                assert!(!checked(&cube, solver.solve(&cube, 1, control)).optimal);
            }
        };
        listening(solve_all).1
    };
    overwrite(7);
    let warnings = overwrite(1);
    assert!(matches!(&warnings[..], [only] if only.contains("gradebench tables build")));

    assert!(cache.list().unwrap().iter().all(|file| file.is_sound()));
    assert_eq!(states(&cache), [State::Verified, State::Damaged]);
    fs::write(search.with_file_name("cube-search-v2.table"), "stale").unwrap();
    Solver::repair(&cache, &threads(2)).unwrap();
    assert_eq!(states(&cache), [State::Verified; 2]);
}

#[test]
fn a_table_that_cannot_be_saved_stays_in_memory() {
    let (_folder, cache, bounds) = private_cache(BOUNDS);
    // Unlike permissions, a folder in the file's place hinders root too.
    fs::remove_file(&bounds).unwrap();
    fs::create_dir(&bounds).unwrap();
    let (solver, warnings, _) = listening(|control| Solver::open(&cache, control).unwrap());
    assert!(
        warnings
            .iter()
            .any(|warning| warning.contains("stays in memory"))
    );
    assert_eq!(
        solver.solve(&uniform(0), 1, &threads(1)).unwrap(),
        solve(&uniform(0), 1)
    );
    assert!(matches!(
        Solver::repair(&cache, &threads(2)),
        Err(TableError::Io { .. })
    ));
}

#[test]
fn a_stopped_build_leaves_nothing() {
    let folder = TempDir::new().unwrap();
    let polls = AtomicUsize::new(0);
    let stop = || polls.fetch_add(1, Relaxed) >= 100;
    let control = Control {
        stop: &stop,
        ..Control::default()
    };
    let prover = Prover::open(&Cache::new(folder.path().to_owned()), 200_000_000, &control);
    assert!(matches!(prover, Err(TableError::Stopped)));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn removing_takes_only_the_caches_own_files() {
    let folder = TempDir::new().unwrap();
    let cache = Cache::new(folder.path().to_owned());
    for name in [
        "cube-search-v0.table",
        "cube-search-v0.table.partial-x",
        "cube-notes.table",
        "cube-search-v0.table.bak",
    ] {
        fs::write(folder.path().join(name), "12345").unwrap();
    }
    assert_eq!(states(&cache), [State::Stale, State::Incomplete]);
    assert_eq!(cache.remove().unwrap(), 10);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    assert_eq!(Cache::new(folder.path().join("none")).remove().unwrap(), 0);
}
