//! A scratch PostgreSQL cluster of the test's own, on a free loopback port, with passwords and TLS.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub(super) const PASSWORD: &str = "s3cret/w@rd";
const ENCODED_PASSWORD: &str = "s3cret%2Fw%40rd";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub(super) struct Cluster {
    folder: TempDir,
    is_root: bool,
    port: u16,
    server: Option<Child>,
}

/// A transaction that stays open until it is committed or the server dies.
pub(super) struct Transaction(Child);

impl Cluster {
    /// Set up as docs/team.md says, with the roles `author` and `reviewer`.
    pub(super) fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        if is_root {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let mut cluster = Self { folder, is_root, port: 0, server: None };
        fs::write(cluster.path("password"), PASSWORD).unwrap();
        let init = "-D data -U admin --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync";
        succeed(cluster.command(&binary("initdb")).args(init.split(' ')));
        cluster.make_certificates();
        wait_until("a port is free", || {
            // Below the range that the system hands out, so that nothing takes it while the server is down.
            cluster.port = 20_000 + (RandomState::new().hash_one(()) % 10_000) as u16;
            TcpListener::bind(("127.0.0.1", cluster.port)).is_ok() && cluster.launch()
        });
        let member = |name| {
            format!("CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}' IN ROLE owed; ALTER ROLE {name} SET role = owed")
        };
        let setup =
            ["CREATE ROLE owed", "CREATE DATABASE owed OWNER owed", "REVOKE CONNECT ON DATABASE owed FROM PUBLIC"];
        let statements = setup.map(str::to_owned).into_iter().chain(["author", "reviewer"].map(member));
        succeed(cluster.psql("postgres").args(statements.map(|statement| format!("--command={statement}"))));
        cluster
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Patient, since the machine may be busy.
    pub(super) fn url(&self, role: &str) -> String {
        format!("postgres://{role}:{ENCODED_PASSWORD}@127.0.0.1:{}/owed?connect_timeout=60", self.port)
    }

    pub(super) fn sql(&self, statement: &str) -> String {
        succeed(self.psql("owed").args(["--command", statement]))
    }

    /// Returns once the statement has run.
    pub(super) fn begin(&self, statement: &str) -> Transaction {
        let mut psql = self.psql("owed");
        let mut child = psql.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        writeln!(child.stdin.as_mut().unwrap(), "BEGIN; {statement}; SELECT 'begun';").unwrap();
        assert!(BufReader::new(child.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap() == "begun"));
        Transaction(child)
    }

    pub(super) fn wait_for_a_blocked_push(&self) {
        wait_until("a push waits", || !self.sql("SELECT pid FROM pg_locks WHERE NOT granted").is_empty());
    }

    /// As in a crash: every process quits at once, and the next start recovers from the log.
    pub(super) fn kill(&mut self) {
        if let Some(mut server) = self.server.take() {
            let _ = self.command(&binary("pg_ctl")).args(["kill", "QUIT", &server.id().to_string()]).status();
            let _ = server.wait();
        }
    }

    pub(super) fn restart(&mut self) {
        wait_until("the server starts again", || self.launch());
    }

    /// Readiness is read from our own log, so no other server is ever addressed.
    fn launch(&mut self) -> bool {
        let settings =
            ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "shared_buffers=8MB", "ssl=on"];
        let settings = settings.into_iter().chain(["ssl_cert_file=../server.crt", "ssl_key_file=../server.key"]);
        let mut command = self.command(&binary("postgres"));
        command.args(["-D", "data", "-p", &self.port.to_string()]).args(settings.flat_map(|setting| ["-c", setting]));
        let log = self.path("log");
        let server = self.server.insert(command.stderr(File::create(&log).unwrap()).spawn().unwrap());
        let is_ready = || fs::read_to_string(&log).unwrap().contains("ready to accept connections");
        wait_until("the server is ready", || is_ready() || server.try_wait().unwrap().is_some());
        self.server.take_if(|_| !is_ready()).is_none()
    }

    /// `root.crt` signs the server's certificate, which is made out to 127.0.0.1. `stranger.crt` signs nothing.
    fn make_certificates(&self) {
        let signed =
            "-CA root.crt -CAkey root.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
        for (name, more) in [("root", ""), ("stranger", ""), ("server", signed)] {
            let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
            let args = format!("req -x509 {key} -subj /CN={name} -keyout {name}.key -out {name}.crt {more}");
            succeed(self.command(Path::new("openssl")).args(args.split_whitespace()));
        }
    }

    fn psql(&self, database: &str) -> Command {
        let mut psql = self.command(&binary("psql"));
        psql.args([
            "-XqAt",
            "-v",
            "ON_ERROR_STOP=1",
            "-h",
            "127.0.0.1",
            "-p",
            &self.port.to_string(),
            database,
            "admin",
        ]);
        psql.env("PGPASSWORD", PASSWORD);
        psql
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.folder.path());
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Transaction {
    pub(super) fn commit(mut self) {
        writeln!(self.0.stdin.as_mut().unwrap(), "COMMIT;").unwrap();
    }
}

impl Drop for Transaction {
    /// Waiting closes its input, at which psql ends.
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

fn binary(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("OWED_POSTGRES").expect("OWED_POSTGRES names the folder with initdb")).join(name)
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[track_caller]
pub(super) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(50));
    }
}
