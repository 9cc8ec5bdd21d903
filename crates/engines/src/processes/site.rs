//! The folders, ports and environment of one run.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use mutexlab_core::{NodeId, Timeout};
use mutexlab_harness::setting::Detector;
use mutexlab_harness::{Error, refuse};
use mutexlab_programs::children::{Scratch, allow_open_files};

use super::node::Setup;
use super::ports::{self, Port};
use super::system::cannot;
use super::{Kind, Programs};
use crate::spec::RunSpec;

/// Two pipes, the pipe of its guard, its log twice, and the claim on its port.
const FILES_FOR_EACH_PROCESS: u64 = 6;
const OTHER_FILES: u64 = 32;

pub struct Site<'a> {
    spec: RunSpec<'a>,
    programs: Programs<'a>,
    /// One for each process, and a spare one for a server that needs two.
    addresses: Vec<SocketAddr>,
    _ports: Vec<Port>,
    /// For logs and saved state.
    own: Scratch,
    shared: Scratch,
    for_server: Scratch,
}

impl<'a> Site<'a> {
    pub fn new(spec: RunSpec<'a>, programs: Programs<'a>) -> Result<Self, Error> {
        let files = FILES_FOR_EACH_PROCESS * spec.processes as u64 + OTHER_FILES;
        if let Err(limit) = allow_open_files(files) {
            refuse!(
                "{} nodes need {files} open files, and the limit is {limit}; raise it with \
                 `ulimit -n`, or lower --nodes",
                spec.setting.nodes
            );
        }
        let folder = || Scratch::new().map_err(cannot("make a temporary folder"));
        let ports = ports::reserve(spec.processes + 1).map_err(cannot("find free ports"))?;
        Ok(Self {
            spec,
            programs,
            addresses: ports.iter().map(|port| port.address).collect(),
            _ports: ports,
            own: folder()?,
            shared: folder()?,
            for_server: folder()?,
        })
    }

    /// Whether `process` is a service, which knows nothing of mutexlab's protocol.
    pub fn is_service(&self, process: NodeId) -> bool {
        matches!(self.programs.kind, Kind::Lock(_)) && process.index() >= self.spec.setting.nodes
    }

    pub fn address(&self, process: NodeId) -> SocketAddr {
        self.addresses[process.index()]
    }

    /// What messages call `process`.
    pub fn name(&self, process: NodeId) -> String {
        match process.index().checked_sub(self.spec.setting.nodes) {
            None => format!("node {process}"),
            Some(0) => "server".to_owned(),
            Some(spare) => format!("server {}", spare + 1),
        }
    }

    pub fn log(&self, process: NodeId) -> PathBuf {
        self.own.path().join(format!("{}.log", self.name(process).replace(' ', "")))
    }

    pub fn ledger(&self, process: NodeId) -> PathBuf {
        self.own.path().join(format!("{process}.sent"))
    }

    /// The command that starts `process`, which `is_late` if the run has begun.
    pub fn command(&self, process: NodeId, is_late: bool) -> Result<Command, Error> {
        let setting = self.spec.setting;
        let mut command = match self.programs.kind {
            Kind::Lock(Some(server)) if self.is_service(process) => {
                let mut server = server()?;
                server.env("MUTEXLAB_SERVER_DIR", self.for_server.path());
                server
                    .env("MUTEXLAB_SERVER_SPARE", self.addresses[self.spec.processes].to_string());
                server
            }
            _ => (self.programs.node)()?,
        };
        let peers: Vec<_> =
            self.addresses[..setting.nodes].iter().map(ToString::to_string).collect();
        command
            .env("MUTEXLAB_NODE", process.to_string())
            .env("MUTEXLAB_NODES", setting.nodes.to_string())
            .env("MUTEXLAB_PEERS", peers.join(","))
            .env("MUTEXLAB_DIR", self.shared.path());
        match self.programs.kind {
            Kind::Algorithm(_) => self.setup(process, is_late).hand_to(&mut command)?,
            Kind::Lock(Some(_)) => {
                command.env("MUTEXLAB_SERVER", self.addresses[setting.nodes].to_string());
            }
            Kind::Lock(None) => {}
        }
        Ok(command)
    }

    fn setup(&self, process: NodeId, is_late: bool) -> Setup {
        let RunSpec { setting, seed, processes, .. } = self.spec;
        Setup {
            me: process.index(),
            nodes: self.addresses[..setting.nodes].to_vec(),
            servers: self.addresses[setting.nodes..processes].to_vec(),
            absent: setting.joiners().map(NodeId::index).collect(),
            is_late,
            longest_delay: setting.timer_length(Timeout::delays(1)).into(),
            longest_section: setting.timer_length(Timeout::sections(1)).into(),
            suspect_after: match setting.detector {
                Detector::Perfect => None,
                Detector::Timeout(timeout) => Some(timeout.into()),
            },
            give_up_after: setting.give_up_after.map_or(Duration::MAX, Into::into),
            state_file: self.own.path().join(format!("{process}.state")),
            ledger: self.ledger(process),
            seed,
        }
    }

    /// Copies each log that has anything in it to a path that begins with `start`.
    pub fn keep_logs(&self, start: &Path) -> io::Result<()> {
        for log in NodeId::all(self.spec.processes).map(|process| self.log(process)) {
            if log.metadata().is_ok_and(|log| log.len() > 0) {
                let mut path = start.as_os_str().to_owned();
                path.push(log.file_name().unwrap_or_default());
                Path::new(&path).parent().map(std::fs::create_dir_all).transpose()?;
                std::fs::copy(&log, path)?;
            }
        }
        Ok(())
    }
}
