//! Child processes that never outlive mutexlab.
//!
//! A process that is killed runs no code of its own, so another one has to clean up. On Unix each
//! child shares a process group with a guard: a shell that waits for the end of a pipe which only
//! mutexlab holds open, and then kills the group. That reaches the child's own children, stopped
//! or not, unless they leave the group as a daemon does. Elsewhere only the child is ended, and
//! only when its [`Child`] is dropped.

mod scratch;

use std::io;
use std::process::{self, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};

pub use self::scratch::Scratch;

/// A running program. It and all that it has started end when this is dropped, or when mutexlab
/// ends in any way.
#[derive(Debug)]
pub struct Child {
    /// Its input, if that was piped.
    pub stdin: Option<ChildStdin>,
    /// Its output, if that was piped.
    pub stdout: Option<ChildStdout>,
    /// Its error output, if that was piped.
    pub stderr: Option<ChildStderr>,
    process: process::Child,
    #[cfg(unix)]
    group: unix::Group,
}

impl Child {
    /// Starts `command`. The terminal's Ctrl-C does not reach it, and it cannot read the terminal.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        let group = unix::Group::for_command(command)?;
        let mut process = command.spawn()?;
        Ok(Self {
            stdin: process.stdin.take(),
            stdout: process.stdout.take(),
            stderr: process.stderr.take(),
            process,
            #[cfg(unix)]
            group,
        })
    }

    /// The id that the system gave it.
    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// How it ended, if it has.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.process.try_wait()
    }

    /// Ends it and all that it has started, at once. Gives how it ended, which may have been earlier.
    pub fn kill(&mut self) -> io::Result<ExitStatus> {
        #[cfg(unix)]
        self.group.kill();
        self.process.kill()?;
        self.process.wait()
    }
}

#[cfg(unix)]
impl Child {
    /// Asks it to end by itself.
    pub fn ask_to_end(&mut self) -> io::Result<()> {
        // Once it has been reaped, its id may be another's.
        if self.try_wait()?.is_none() { unix::terminate(&self.process) } else { Ok(()) }
    }

    /// Whether it has started a process that has left its group, and that a pause would miss.
    pub fn has_strays(&self) -> bool {
        self.group.has_strays(&self.process)
    }

    /// Stops it and all that it has started, until [`resume`](Self::resume).
    pub fn pause(&self) -> io::Result<()> {
        self.group.pause()
    }

    /// Lets it go on after a [`pause`](Self::pause).
    pub fn resume(&self) -> io::Result<()> {
        self.group.resume()
    }
}

/// Elsewhere there are no signals and no groups.
#[cfg(not(unix))]
#[allow(missing_docs)]
impl Child {
    pub fn ask_to_end(&mut self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn has_strays(&self) -> bool {
        false
    }

    pub fn pause(&self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn resume(&self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // It fails only if there is nothing left to end.
        let _ = self.kill();
    }
}

/// Lets mutexlab have `count` files open at once. If the system forbids that, gives its limit.
#[cfg(unix)]
pub fn allow_open_files(count: u64) -> Result<(), u64> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let limit = getrlimit(Resource::Nofile);
    let Some(current) = limit.current.filter(|&current| current < count) else { return Ok(()) };
    setrlimit(Resource::Nofile, Rlimit { current: Some(count), ..limit })
        .map_err(|_| limit.maximum.unwrap_or(current))
}

/// Elsewhere there is no such limit.
#[cfg(not(unix))]
pub fn allow_open_files(_count: u64) -> Result<(), u64> {
    Ok(())
}

#[cfg(unix)]
mod unix {
    use std::io::{self, Read};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

    /// The system hangs up on an orphaned group with a stopped member, and a script may signal its
    /// own group. The guard has to outlast both.
    const GUARD: &str = "trap '' HUP INT QUIT TERM TSTP TTIN TTOU; echo; read _; kill -s KILL 0";

    pub fn terminate(process: &Child) -> io::Result<()> {
        Ok(kill_process(Pid::from_child(process), Signal::TERM)?)
    }

    /// A process group, led by its guard. The guard is reaped last, so the id is never another's.
    #[derive(Debug)]
    pub struct Group {
        guard: Child,
    }

    impl Group {
        /// A new group, in which `command` will start.
        pub fn for_command(command: &mut Command) -> io::Result<Self> {
            let guard = Command::new("/bin/sh")
                .args(["-c", GUARD])
                .env_clear()
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn()?;
            let mut group = Self { guard };
            // Its empty line says that the traps are set.
            group.guard.stdout.take().expect("it is piped").read_exact(&mut [0])?;
            command.process_group(group.id().as_raw_nonzero().get());
            Ok(group)
        }

        fn id(&self) -> Pid {
            Pid::from_child(&self.guard)
        }

        pub fn kill(&self) {
            // It fails only if all of them have ended.
            let _ = kill_process_group(self.id(), Signal::KILL);
        }

        /// Whether a descendant of `member` is in another group.
        pub fn has_strays(&self, member: &Child) -> bool {
            let (mut system, ids_only) =
                (System::new(), ProcessRefreshKind::nothing().without_tasks());
            system.refresh_processes_specifics(ProcessesToUpdate::All, false, ids_only);
            let parent = |id: &sysinfo::Pid| system.process(*id)?.parent();
            let is_descendant = |id: &&sysinfo::Pid| {
                let ancestors = std::iter::successors(parent(id), parent);
                ancestors.take(system.processes().len()).any(|it| it.as_u32() == member.id())
            };
            let descendants = system.processes().keys().filter(is_descendant);
            let mut ids = descendants.filter_map(|id| Pid::from_raw(id.as_u32() as i32));
            ids.any(|id| getpgid(Some(id)).is_ok_and(|group| group != self.id()))
        }

        pub fn pause(&self) -> io::Result<()> {
            kill_process_group(self.id(), Signal::STOP)?;
            Ok(kill_process(self.id(), Signal::CONT)?)
        }

        pub fn resume(&self) -> io::Result<()> {
            Ok(kill_process_group(self.id(), Signal::CONT)?)
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            self.kill();
            let _ = self.guard.wait();
        }
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        /// A paused child with a child of its own, and the output that both hold open while they live.
        fn paused_family() -> (crate::children::Child, impl Read) {
            let mut command = Command::new("/bin/sh");
            command.args(["-c", "trap '' HUP; (sleep 60; echo alive) & echo; wait"]);
            let mut child = crate::children::Child::spawn(command.stdout(Stdio::piped())).unwrap();
            let mut output = child.stdout.take().unwrap();
            output.read_exact(&mut [0]).unwrap();
            child.pause().unwrap();
            (child, output)
        }

        #[test]
        fn a_dropped_child_takes_its_children_with_it() {
            let (child, output) = paused_family();
            drop(child);
            assert_eq!(io::read_to_string(output).unwrap(), "");
        }

        #[test]
        fn the_guard_ends_them_when_its_pipe_closes() {
            let (mut child, output) = paused_family();
            child.group.guard.stdin = None;
            assert_eq!(io::read_to_string(output).unwrap(), "");
        }
    }
}
