//! The machine, as results record it.

use sysinfo::{CpuRefreshKind, RefreshKind, System};

/// The processor, its cores and the system, in a line that names no person or host.
pub fn describe() -> String {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let processor = system.cpus().first().map_or("unknown processor", |cpu| cpu.brand().trim());
    let cores = crate::jobs::cores();
    let build = if cfg!(debug_assertions) { ", debug build" } else { "" };
    format!(
        "{processor}, {cores} cores, {} {}{build}",
        std::env::consts::OS,
        std::env::consts::ARCH
    )
}
