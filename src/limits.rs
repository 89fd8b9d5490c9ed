//! Sizes past which input is refused. All lie well above real studies.

pub const FEATURES: usize = 2_000_000;
pub const SAMPLES: usize = 1_000_000;
pub const LINE_BYTES: usize = 64 << 20;
pub const FILE_BYTES: u64 = 8 << 30;
/// Neo4j indexes keys of a little over 8,100 bytes, and a key may hold the study's name too.
pub const INDEXED_BYTES: usize = 7800;
/// Of a matrix's rows and columns.
pub const ID_BYTES: usize = 4000;

/// Room for three copies of each value, in single precision.
const BYTES_PER_VALUE: u64 = 12;
const GIGABYTE: f64 = 1e9;

/// The limit of this process's control group, which is how Slurm and containers set one, or else the machine's memory.
fn machine_memory() -> Option<u64> {
    use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};
    let mut system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::everything())).ok()?;
    let own = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let groups = [system.process(own).and_then(|process| process.cgroup_limits()), system.cgroup_limits()];
    groups.into_iter().flatten().map(|limits| limits.total_memory).chain([system.total_memory()]).min()
}

/// The memory that this process may use.
pub fn memory() -> u64 {
    use rustix::process::{Resource, getrlimit};
    let limits = [machine_memory(), getrlimit(Resource::As).current, getrlimit(Resource::Data).current];
    limits.into_iter().flatten().min().unwrap_or(u64::MAX)
}

pub fn ensure_memory(what: &str, bytes: u64) -> anyhow::Result<()> {
    let needed = bytes as f64 / GIGABYTE;
    let limit = memory() as f64 / GIGABYTE;
    anyhow::ensure!(
        needed <= limit,
        "{what} needs about {needed:.1} GB of memory, and {limit:.1} GB is the limit here. \
         Use fewer features (see `top_variable`) or a larger machine"
    );
    Ok(())
}

/// Checks the size of a matrix before room is made for it.
pub fn ensure_shape(rows: usize, columns: usize) -> anyhow::Result<()> {
    anyhow::ensure!(
        rows.max(columns) <= FEATURES && rows.min(columns) <= SAMPLES,
        "a matrix of {rows} x {columns} is past the limit of {FEATURES} features and {SAMPLES} samples"
    );
    ensure_memory(&format!("a matrix of {rows} x {columns}"), BYTES_PER_VALUE * rows as u64 * columns as u64)
}
