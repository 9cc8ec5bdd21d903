//! A program that is a whole lock, as `--lock` names it.

use std::path::{Path, PathBuf};
use std::process::Command;

use mutexlab_core::{About, parse_time};
use mutexlab_engines::processes::{self, Kind, Programs, Starter};
use mutexlab_harness::options::AlgorithmSpec;
use mutexlab_harness::rows::{Engine, Measurement};
use mutexlab_harness::setting::Setting;
use mutexlab_harness::{BadInput, Error, Log, refuse};
use mutexlab_programs::launch;

/// The option that names a server's program, from the folder of the lock's.
pub const SERVER: &str = "server";

pub struct RealLock {
    pub about: About,
    pub path: PathBuf,
    server: Option<PathBuf>,
    /// Those that the programs are given.
    options: Vec<(String, String)>,
}

impl RealLock {
    /// Finds the programs of `spec`. It starts nothing.
    pub fn new(spec: &AlgorithmSpec) -> Result<Self, BadInput> {
        let path = PathBuf::from(&spec.name);
        launch::command(&path)?;
        let (server, options): (Vec<_>, _) =
            spec.options.iter().cloned().partition(|(option, _)| option == SERVER);
        let server = server.first().map(|(_, server)| path.with_file_name(server));
        if let Some(Err(error)) = server.as_deref().map(launch::command) {
            refuse!("{SERVER}: {error}, starting from the folder of {}", spec.name);
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        // Nothing says that it is fair.
        let about = About::new(stem.leak(), "").unfair();
        Ok(Self { about, path: std::path::absolute(&path).unwrap_or(path), server, options })
    }

    /// The stem of its file, with its options but for the server.
    pub fn name(&self) -> String {
        let name = self.about.name.to_owned();
        AlgorithmSpec { name, options: self.options.clone() }.to_string()
    }

    pub fn validate(&self, setting: &Setting) -> Result<(), BadInput> {
        if setting.engine != Engine::Processes {
            let name = self.about.name;
            refuse!("{name} is a real lock, which runs only on processes; use --engine processes");
        }
        setting.validate(&self.about)
    }

    pub fn run(
        &self,
        setting: &Setting,
        seed: u64,
        keep_output: Option<&Path>,
        log: Option<&mut Log>,
    ) -> Result<Measurement, Error> {
        self.validate(setting)?;
        let server = self.server.as_ref().map(|server| || self.command(server));
        let kind = Kind::Lock(server.as_ref().map(|server| server as Starter));
        let node = &|| self.command(&self.path);
        processes::run(Programs { about: &self.about, node, kind, keep_output }, setting, seed, log)
    }

    fn command(&self, program: &Path) -> Result<Command, Error> {
        let mut command = launch::command(program)?;
        for (option, value) in &self.options {
            let name = option.to_uppercase().replace('-', "_");
            command.env(format!("MUTEXLAB_OPTION_{name}"), value);
            if let Ok(time) = parse_time(value) {
                command.env(format!("MUTEXLAB_SECONDS_{name}"), time.as_secs_f64().to_string());
            }
        }
        Ok(command)
    }
}
