//! A scratch folder to run omilink in, and the Neo4j that the tests share.

use omilink::internal::simulation::{Simulated, Simulation};
use omilink::internal::store::Credentials;
use omilink::internal::study::{Entity, Study};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::{LazyLock, Mutex};

pub const BINARY: &str = env!("CARGO_BIN_EXE_omilink");

pub type Row = BTreeMap<String, String>;

pub struct Lab {
    folder: tempfile::TempDir,
    pub variables: Vec<(&'static str, String)>,
    /// Stops this lab's private server once its input closes, even if the tests are killed.
    watchdog: Mutex<Option<Child>>,
}

/// Where a private server listens.
pub struct Address {
    pub uri: String,
    pub browser: String,
    pub password: String,
}

impl Address {
    pub fn credentials(&self) -> Credentials {
        Credentials { uri: self.uri.clone(), user: "neo4j".into(), password: self.password.clone(), database: None }
    }
}

struct SharedServer {
    address: Address,
    /// Holds the server's files.
    _host: Lab,
}

static SHARED: LazyLock<SharedServer> = LazyLock::new(|| {
    let host = Lab::new();
    SharedServer { address: host.start_server(), _host: host }
});

pub fn shared_server() -> &'static Address {
    &SHARED.address
}

impl Lab {
    /// With no database: a test that reaches for one by mistake fails on the missing Java.
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        Self { folder, variables: vec![("OMILINK_JAVA", "no-java-here".into())], watchdog: None.into() }
    }

    /// With the files of a folder of fixtures.
    pub fn with_copy_of(folder: &std::path::Path) -> Self {
        let lab = Self::new();
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            lab.write(path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        }
        lab
    }

    /// With the shared server. Each test uses study names of its own.
    pub fn with_database() -> Self {
        Self::using(shared_server())
    }

    /// With a server that another lab has started.
    pub fn using(server: &Address) -> Self {
        Self::new().with("NEO4J_URI", &server.uri).with("NEO4J_PASSWORD", &server.password)
    }

    pub fn with(mut self, variable: &'static str, value: &str) -> Self {
        self.variables.push((variable, value.to_owned()));
        self
    }

    /// Lets commands start this lab's own server.
    pub fn allow_server(&self) {
        let mut command = Command::new("sh");
        command
            .args(["-c", "read -r _; \"$0\" db stop; rm -rf \"$1\"", BINARY])
            .arg(self.folder.path())
            .env("OMILINK_HOME", self.path("home"));
        self.watchdog.lock().unwrap().get_or_insert_with(|| {
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
        });
    }

    pub fn start_server(&self) -> Address {
        self.allow_server();
        let status = &self.rows(&["db", "start"])[0];
        let password = std::fs::read_to_string(&status["password_file"]).unwrap().trim().to_owned();
        Address { uri: status["uri"].clone(), browser: status["browser"].clone(), password }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(String) -> String) {
        self.write(name, change(self.read(name)));
    }

    /// Writes a simulated study and its `study.toml`.
    pub fn hold(&self, simulated: &Simulated) -> &Self {
        simulated.write(self.folder.path()).unwrap();
        self
    }

    pub fn study(&self) -> Study {
        omilink::internal::reading::read_study(&self.path("study.toml")).unwrap()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for variable in ["NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE", "LD_LIBRARY_PATH"] {
            command.env_remove(variable);
        }
        let may_serve = self.watchdog.lock().unwrap().is_some();
        for (name, value) in &self.variables {
            let hides_java = *name == "OMILINK_JAVA";
            if !(hides_java && may_serve) {
                command.env(name, value);
            }
        }
        command.current_dir(self.folder.path()).env("OMILINK_HOME", self.path("home")).stdin(Stdio::null());
        command
    }

    pub fn spawn(&self, args: &[&str]) -> Child {
        self.program(BINARY).args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Standard output and standard error of a command that must succeed.
    pub fn both(&self, args: &[&str]) -> (String, String) {
        succeeded(self.spawn(args).wait_with_output().unwrap())
    }

    pub fn out(&self, args: &[&str]) -> String {
        let (printed, _) = self.both(args);
        printed
    }

    /// Standard error of a command that must succeed.
    pub fn said(&self, args: &[&str]) -> String {
        let (_, said) = self.both(args);
        said
    }

    /// The message of a command that must fail.
    pub fn error(&self, args: &[&str]) -> String {
        failed(self.spawn(args).wait_with_output().unwrap())
    }

    pub fn rows(&self, args: &[&str]) -> Vec<Row> {
        parse_tsv(&self.out(&[args, &["--format", "tsv"]].concat()))
    }

    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.out(&[args, &["--format", "json"]].concat())).unwrap()
    }

    /// Trains BayReL with one fit, which is enough for most tests, and returns the run's id.
    pub fn links(&self, study: &str, more: &[&str]) -> String {
        self.out(&[&["train", "bayrel", study, "--set", "fits=1"], more].concat()).trim().to_owned()
    }

    pub fn predictions(&self, study: &str, target: &str, more: &[&str]) -> String {
        self.out(&[&["train", "deepimv", study, "--target", target], more].concat()).trim().to_owned()
    }

    /// The rows of a statement, which may write.
    pub fn cypher(&self, statement: &str) -> Vec<Value> {
        self.json(&["query", "--write", "--cypher", statement]).as_array().unwrap().clone()
    }

    pub fn count(&self, pattern: &str) -> u64 {
        self.cypher(&format!("MATCH {pattern} RETURN count(*) AS n"))[0]["n"].as_u64().unwrap()
    }

    /// Everything in the graph that belongs to a study, apart from times and places, in a fixed order.
    pub fn snapshot(&self, study: &str) -> Vec<String> {
        let statement = "MATCH (a)-[r {study: $study}]->(b) RETURN [labels(a), coalesce(a.id, a.name), type(r), properties(r), coalesce(b.id, b.name, b.number)] AS item
            UNION ALL MATCH (n) WHERE n.study = $study OR (n:Study AND n.name = $study) RETURN [labels(n), n {.*, created: null, folder: null}] AS item";
        let table = self.out(&["query", "--cypher", statement, &format!("study={}", Value::from(study))]);
        let mut items: Vec<String> = table.lines().skip(1).map(str::to_owned).collect();
        items.sort();
        items
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        if let Some(mut watchdog) = self.watchdog.get_mut().unwrap().take() {
            watchdog.wait().unwrap();
        }
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Standard output and standard error.
#[track_caller]
pub fn succeeded(output: Output) -> (String, String) {
    let said = text(&output.stderr);
    assert!(output.status.success(), "{said}");
    (text(&output.stdout), said)
}

/// The error message of a command that refused its work, as opposed to one that crashed.
#[track_caller]
pub fn failed(output: Output) -> String {
    let said = text(&output.stderr);
    let is_refusal = matches!(output.status.code(), Some(1 | 2)) && !said.contains("internal fault");
    assert!(is_refusal, "{}: {said}", output.status);
    let start = said.find("error: ").expect("an error message");
    said[start..].to_owned()
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}

pub fn parse_tsv(text: &str) -> Vec<Row> {
    csv::ReaderBuilder::new().delimiter(b'\t').from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

/// A study that trains in a moment: 20 drugs and 60 genes in three modules, with direct links.
pub fn small(name: &str) -> Simulation {
    let views = vec![(Entity::Drug, 20, 5), (Entity::Gene, 60, 12)];
    Simulation {
        name: name.into(),
        samples: 80,
        views,
        shared_modules: 3,
        private_modules: 0,
        direct_links: 10,
        ..Simulation::default()
    }
}

/// Says why a test cannot run, past the test runner's capture so that it shows. Where `CI` is set, the test fails.
#[track_caller]
pub fn skipped<T>(reason: &str) -> Option<T> {
    use std::io::Write;
    assert!(std::env::var_os("CI").is_none(), "no test may be skipped where CI is set, but {reason}");
    let _ = writeln!(std::io::stderr(), "skipped {}: {reason}", std::thread::current().name().unwrap_or("a test"));
    None
}

/// Serves files from loopback, and returns its address.
pub fn serve(files: impl Fn(&str) -> Option<Vec<u8>> + Send + 'static) -> String {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let address = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let response = match files(request.url()) {
                Some(bytes) => tiny_http::Response::from_data(bytes),
                None => tiny_http::Response::from_data([]).with_status_code(404),
            };
            let _ = request.respond(response);
        }
    });
    address
}
