//! Where the system and its compilers and interpreters are.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::libraries::USER_FOLDERS;

const SYSTEM: &[&str] = &[
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/usr",
    "/etc",
    "/opt",
    "/nix/store",
    "/gnu/store",
    "/dev/random",
    "/dev/urandom",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm",
    "/sys/fs/cgroup",
];
/// The parts of an installation, beside its `bin`. The rest of such a folder may be private:
/// `~/.cargo` holds a token, and `~/.local/share` anything.
const INSTALLATION: &[&str] = &[
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "conf",
    "etc/mono",
    "jre",
    "pyvenv.cfg",
];

/// The system's folders, and the installations that the environment names.
pub(super) fn installed() -> Vec<PathBuf> {
    let mut paths: Vec<_> = SYSTEM.iter().map(PathBuf::from).collect();
    let search_path = env::var_os("PATH").unwrap_or_default();
    paths.extend(env::split_paths(&search_path).flat_map(|folder| installation(&folder)));
    for prefix in ["PYTHONUSERBASE", "PYTHONHOME"]
        .into_iter()
        .filter_map(env::var_os)
    {
        paths.extend(installation(&Path::new(&prefix).join("bin")));
    }
    let home = env::home_dir().unwrap_or_else(|| "/".into());
    paths.extend(
        USER_FOLDERS
            .iter()
            .chain(&[".rustup"])
            .map(|folder| home.join(folder)),
    );

    paths
}

/// An executable and its installation: both of them where it is a link, as in a Python `venv`.
pub(super) fn installed_with(executable: &Path) -> Vec<PathBuf> {
    let target = executable.canonicalize().unwrap_or_default();
    let folders = [executable, &target].into_iter().filter_map(Path::parent);
    folders
        .flat_map(installation)
        .chain([executable.to_owned()])
        .collect()
}

/// The installation that a folder of programs belongs to, if any.
fn installation(programs: &Path) -> Vec<PathBuf> {
    match programs.parent().filter(|parent| parent.is_absolute()) {
        Some(prefix) if programs.ends_with("bin") => {
            // A virtual environment names the Python that it was made from.
            let settings = fs::read_to_string(prefix.join("pyvenv.cfg")).unwrap_or_default();
            let base = settings
                .lines()
                .find_map(|line| line.strip_prefix("home = "));
            let prefixes = [prefix]
                .into_iter()
                .chain(base.and_then(|bin| Path::new(bin).parent()));
            (prefixes.flat_map(|prefix| INSTALLATION.iter().map(|part| prefix.join(part))))
                .collect()
        }
        // A version manager, such as pyenv, keeps its versions beside its shims.
        Some(manager)
            if programs.ends_with("shims") && Some(manager) != env::home_dir().as_deref() =>
        {
            vec![manager.to_owned()]
        }
        _ => Vec::new(),
    }
}
